"""Adversaries: their contract, sets of them, and perturbations used as adversaries."""
