"""From scored pairs to chains: one antecedent for each mention, then transitive closure."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from ..core.document import Clusters, Span
from ..scoring.ratios import Floats
from .mentions import Ints, Mentions, Pairs

STRATEGIES = ("best", "closest")
WINDOWS = (3, 5, 10, 20, 50, 100)
# Thresholds are tried by the share of mentions that they link, since each learner has its own scale.
SHARES = np.arange(1, 41) / 40


@dataclass(frozen=True)
class Linker:
    strategy: str  # the best-scored candidate, or the closest one that reaches the threshold
    window: int  # in mentions
    threshold: float

    def choose(self, pairs: Pairs, scores: Floats) -> Ints:
        """The rows of the pairs that become links. `pairs` must list nearer candidates first."""
        rows = np.flatnonzero((scores >= self.threshold) & (pairs.distances <= self.window))
        if self.strategy == "best":
            rows = rows[np.argsort(-scores[rows], kind="stable")]
        return rows[np.unique(pairs.anaphors[rows], return_index=True)[1]]


def close(mentions: Mentions, links: Pairs) -> list[Clusters]:
    """Each document's chains, singletons included, from links in the order of their anaphors."""
    first = list(range(len(mentions)))
    for antecedent, anaphor in zip(links.antecedents.tolist(), links.anaphors.tolist(), strict=True):
        first[anaphor] = first[antecedent]
    chains: list[defaultdict[int, list[Span]]] = [defaultdict(list) for _ in mentions.documents]
    for document, chain, span in zip(mentions["document"].tolist(), first, mentions.spans, strict=True):
        chains[document][chain].append(span)
    return [tuple(map(tuple, by_first.values())) for by_first in chains]


def tune(
    scored: Callable[[int], tuple[Pairs, Floats]],
    quality: Callable[[Linker], float],
    strategies: Sequence[str],
    windows: Sequence[int],
) -> tuple[Linker, float]:
    """Hill-climb over thresholds, windows and strategies. Returns the best linker and its quality.

    `scored` gives the pairs within a window, and their scores.
    """
    quality = cache(quality)

    @cache
    def thresholds(window: int) -> list[float]:
        pairs, scores = scored(window)
        best = scores[Linker("best", window, -np.inf).choose(pairs, scores)]
        return list(map(float, np.quantile(best, 1 - SHARES, method="lower")))

    def linker(point: Sequence[int]) -> Linker:
        share, window, strategy = point
        return Linker(strategies[strategy], windows[window], thresholds(windows[window])[share])

    def height(point: Sequence[int]) -> float:
        return quality(linker(point))

    # Quality can peak at two thresholds, so climb from the best of a scan as well as from a typical place.
    typical = [len(SHARES) // 3, len(windows) // 3, 0]
    scanned = max(([share, *typical[1:]] for share in range(3, len(SHARES) // 2, 2)), key=height)
    sizes = len(SHARES), len(windows), len(strategies)
    best = linker(max((_climb(start, sizes, height) for start in (typical, scanned)), key=height))
    return best, quality(best)


def _climb(best: list[int], sizes: Sequence[int], height: Callable[[list[int]], float]) -> list[int]:
    """Step both ways along each axis until quality drops. It crosses ties, which trees often give."""
    start = None
    while start != best:
        start = best
        for axis, step in product(range(len(sizes)), (1, -1)):
            point = best
            while 0 <= point[axis] + step < sizes[axis]:
                point = [*point[:axis], point[axis] + step, *point[axis + 1 :]]
                if height(point) < height(best):
                    break
                if height(point) > height(best):
                    best = point
    return best
