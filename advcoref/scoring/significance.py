"""Is system B better than system A? Paired tests and intervals, from each document's counts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .ratios import Floats

Figures = Callable[[Floats], dict[str, Floats]]  # summed counts, [..., columns], to named figures, [...]
Interval = tuple[float, float]

ROUNDS = 10_000
CONFIDENCE = 95
FEWEST_DOCUMENTS = 6  # for a verdict. With n documents, no two-sided p-value is below 2 / 2**n
LOWEST_SCORE = 1.0  # for a verdict. A system that scores less has learnt nothing
TIE = 1e-9  # differences closer than this count as equal, since rounding depends on the order of a sum
BLOCK = 2**18  # weights drawn at a time, which keeps them in the processor's cache


@dataclass(frozen=True)
class Difference:
    a: float
    b: float
    difference: float  # B - A
    interval: Interval
    a_interval: Interval
    b_interval: Interval
    p_two_sided: float
    p_one_sided: float  # small when B's figure is the higher


@dataclass(frozen=True)
class McNemar:
    only_a_correct: int
    only_b_correct: int
    p_exact: float
    p_chi_square: float  # without continuity correction, as Subramanian and Roth compute it


def paired_test(a: Floats, b: Floats, figures: Figures, *, rounds: int, seed: int) -> dict[str, Difference]:
    """Approximate randomisation and a percentile bootstrap. Row i of `a` and of `b` is the same document.

    All of a document's counts are swapped or drawn together, since its metrics are correlated.
    """
    random = np.random.default_rng(seed)
    total_a, total_b = a.sum(axis=0), b.sum(axis=0)
    change, both = b - a, np.hstack([a, b])
    moved = np.vstack([swaps @ change for swaps in _swaps(random, rounds, len(a))])
    drawn = np.vstack([draws @ both for draws in _draws(random, rounds, len(a))])
    observed = figures(np.stack([total_a, total_b]))
    shuffled = figures(np.stack([total_a + moved, total_b - moved]))
    resampled = figures(np.stack(np.hsplit(drawn, 2)))
    return {name: _difference(observed[name], shuffled[name], resampled[name]) for name in observed}


def bootstrap(
    counts: Floats, figures: Figures, *, rounds: int, seed: int
) -> dict[str, tuple[float, Interval]]:
    """One system's figures, each with a percentile interval over the rows of `counts`."""
    drawn = np.vstack([draws @ counts for draws in _draws(np.random.default_rng(seed), rounds, len(counts))])
    observed, resampled = figures(counts.sum(axis=0)), figures(drawn)
    return {name: (float(value), _interval(resampled[name])) for name, value in observed.items()}


def mcnemar(a_correct: NDArray[np.bool_], b_correct: NDArray[np.bool_]) -> McNemar:
    """Two-sided tests of equal accuracy, over the decisions on which the systems disagree."""
    from scipy.stats import binomtest, chisquare  # slow to import, and only GAP needs them

    only_a, only_b = int(np.sum(a_correct & ~b_correct)), int(np.sum(b_correct & ~a_correct))
    if only_a == only_b:
        return McNemar(only_a, only_b, 1.0, 1.0)
    tests = binomtest(only_a, only_a + only_b), chisquare([only_a, only_b])
    return McNemar(only_a, only_b, *(float(test.pvalue) for test in tests))


def _swaps(random: np.random.Generator, rounds: int, documents: int) -> Iterator[Floats]:
    """Blocks of [rounds, documents]: 1 where the systems trade a document."""
    for size in _blocks(rounds, documents):
        yield random.integers(2, size=(size, documents), dtype=bool).astype(float)


def _draws(random: np.random.Generator, rounds: int, documents: int) -> Iterator[Floats]:
    """Blocks of [rounds, documents]: how often a document is drawn, with replacement."""
    for size in _blocks(rounds, documents):
        cells = random.integers(documents, size=(size, documents)) + documents * np.arange(size)[:, None]
        yield np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape).astype(float)


def _blocks(rounds: int, documents: int) -> list[int]:
    size = max(1, BLOCK // documents)
    return [min(size, rounds - done) for done in range(0, rounds, size)]


def _difference(observed: Floats, shuffled: Floats, resampled: Floats) -> Difference:
    """The first axis of each argument is the system."""
    a, b = observed.tolist()
    by_chance = shuffled[1] - shuffled[0]
    return Difference(
        a=a,
        b=b,
        difference=b - a,
        interval=_interval(resampled[1] - resampled[0]),
        a_interval=_interval(resampled[0]),
        b_interval=_interval(resampled[1]),
        p_two_sided=_p_value(np.abs(by_chance), abs(b - a)),
        p_one_sided=_p_value(by_chance, b - a),
    )


def _interval(values: Floats) -> Interval:
    low, high = np.percentile(values, [50 - CONFIDENCE / 2, 50 + CONFIDENCE / 2])
    return float(low), float(high)


def _p_value(by_chance: Floats, observed: float) -> float:
    """The observed assignment counts as one more round, so a p-value is never 0."""
    return (int(np.sum(by_chance >= observed - TIE)) + 1) / (len(by_chance) + 1)
