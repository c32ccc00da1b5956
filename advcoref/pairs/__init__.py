"""The mention-pair system of Tellier's slides: classify pairs of given mentions, then rebuild the chains."""
