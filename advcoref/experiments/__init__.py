"""Paired ablations, and attacks on a trained model. They give figures, and `reports` draws them."""
