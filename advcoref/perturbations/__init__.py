"""Perturbations: their contract, how a spec combines them, and the built-in ones."""
