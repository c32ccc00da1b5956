"""From mention vectors to link scores, as Lee et al. (2018) have it. Both built-in networks end so."""
