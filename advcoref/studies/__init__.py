"""Paired ablations and studies. They give figures, and `reports` draws them."""
