"""Experiments on whole runs: paired ablations, attacks on a trained model, and the report of both."""
