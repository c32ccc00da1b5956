"""The span network of Lee et al. (2017, 2018), which scores every span as a mention."""
