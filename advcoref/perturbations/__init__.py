"""The built-in perturbations, a file for each. `people`, `pronouns` and `word_lists` serve several."""
