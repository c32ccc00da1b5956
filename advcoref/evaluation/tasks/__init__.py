"""A file for each way of scoring a resolver. `catalogue.py` lists them."""
