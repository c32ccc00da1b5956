"""CorefModel: the network with its storage, and text in and predictions out. Start at `coref.py`."""
