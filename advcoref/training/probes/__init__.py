"""The adversarial step: a clean pass held open at one site, for an adversary to search and perturb."""
