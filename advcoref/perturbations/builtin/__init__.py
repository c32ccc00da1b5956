"""The built-in perturbations, a file for each."""
