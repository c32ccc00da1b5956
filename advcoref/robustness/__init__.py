"""Finds where a resolver breaks: under perturbations, on challenge sets, and by search."""
