"""The head-first network, which finds a mention by its head word and then predicts its bounds."""
