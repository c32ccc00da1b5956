"""The span-ranking network of Lee et al. (2017, 2018): tensors in, tensors out. Start at `ranker.py`."""
