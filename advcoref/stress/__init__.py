"""`advcoref stress`: any resolver against perturbations, challenge sets and a search."""
