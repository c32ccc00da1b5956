"""Which pairs are looked at. Gold chains may choose training pairs, and never choose candidates."""

import numpy as np
from numpy.random import Generator

from .mentions import Ints, Mentions, Pairs

# Positives and negatives in the three training sets of Tellier's slides.
COUNTS = {"small": (11_908, 59_973), "medium": (17_844, 84_075), "big": (24_620, 117_878)}
WINDOW_PAIRS = 200_000
SIZES = (*COUNTS, "window")


def candidates(mentions: Mentions, window: int) -> Pairs:
    """Each mention with the `window` before it. They go by distance: a smaller window is a prefix."""
    return _looking_back(np.arange(len(mentions)), mentions["rank"], window)


def previous_links(mentions: Mentions) -> Pairs:
    """Each mention with the previous one of its chain."""
    order = np.argsort(mentions["chain"], kind="stable")
    neighbours = Pairs(order[:-1], order[1:])
    links = neighbours[mentions["chain"][order[:-1]] == mentions["chain"][order[1:]]]
    return links[np.argsort(links.anaphors)]


def training_pairs(mentions: Mentions, size: str, window: int, seed: int) -> Pairs:
    generator = np.random.default_rng(seed)
    if size in COUNTS:
        return between_links(mentions, *COUNTS[size], generator)
    return from_window(mentions, window, WINDOW_PAIRS, generator)


def between_links(mentions: Mentions, positives: int, negatives: int, generator: Generator) -> Pairs:
    """The slides' recipe: links drawn at random, and negatives from the mentions that each link skips.

    Every link gives its nearest negative before any gives its second nearest.
    """
    links = previous_links(mentions)
    links = links[generator.permutation(len(links))[:positives]]
    skipped = links.distances - 1
    within = np.cumsum(np.cumsum(np.bincount(skipped)[:0:-1])[::-1])  # the negatives up to each distance
    between = _looking_back(links.anaphors, skipped, int(np.searchsorted(within, negatives)) + 1)[:negatives]
    return Pairs(np.r_[links.antecedents, between.antecedents], np.r_[links.anaphors, between.anaphors])


def from_window(mentions: Mentions, window: int, number: int, generator: Generator) -> Pairs:
    """A sample of the candidates. Near pairs are likelier, and the label plays no part in the draw."""
    pairs = candidates(mentions, window)
    if len(pairs) <= number:
        return pairs
    arrivals = generator.exponential(pairs.distances)
    return pairs[np.sort(np.argpartition(arrivals, number)[:number])]


def _looking_back(anaphors: Ints, reach: Ints, farthest: int) -> Pairs:
    """Each anaphor with the `reach` mentions before it, in order of distance."""
    bands = [anaphors[reach >= distance] for distance in range(1, farthest + 1)]
    later = np.concatenate(bands)
    return Pairs(later - np.repeat(np.arange(1, farthest + 1), list(map(len, bands))), later)
