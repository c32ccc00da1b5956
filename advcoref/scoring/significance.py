"""Subramanian and Roth's two significance tests, which `compare` gives beside its own."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .effects import TIE
from .ratios import Booleans, Floats

ROUNDS = 10_000
BLOCK = 2**18  # swaps drawn at a time, which keeps them in the processor's cache


@dataclass(frozen=True)
class Randomisation:
    p_two_sided: float
    p_one_sided: float  # small when B's figure is the higher


@dataclass(frozen=True)
class McNemar:
    only_a_correct: int
    only_b_correct: int
    p_exact: float
    p_chi_square: float  # without continuity correction, as Subramanian and Roth compute it


def randomise(
    a: Floats, b: Floats, figures: Callable[[Floats], dict[str, Floats]], *, rounds: int, seed: int
) -> dict[str, Randomisation]:
    """Approximate randomisation, for each figure. Row i of `a` and of `b` counts the same document.

    All of a document's counts are swapped together, since its metrics are correlated.
    """
    random, change, block = np.random.default_rng(seed), b - a, max(1, BLOCK // len(a))
    sizes = (min(block, rounds - done) for done in range(0, rounds, block))
    swaps = (random.integers(2, size=(size, len(a)), dtype=bool).astype(float) for size in sizes)
    # The observed assignment comes first, and counts as a round, so a p-value is never 0.
    moved = np.vstack([np.zeros(a.shape[1]), *(swapped @ change for swapped in swaps)])
    first, second = figures(a.sum(axis=0) + moved), figures(b.sum(axis=0) - moved)

    def p_value(differences: Floats) -> float:
        return float(np.mean(differences >= differences[0] - TIE))

    differences = {name: second[name] - first[name] for name in first}
    return {name: Randomisation(p_value(abs(each)), p_value(each)) for name, each in differences.items()}


def mcnemar(a_correct: Booleans, b_correct: Booleans) -> McNemar:
    """Two-sided tests of equal accuracy, over the decisions on which the systems disagree."""
    from scipy.stats import binomtest, chisquare  # slow to import, and only GAP needs them

    only_a, only_b = int(np.sum(a_correct & ~b_correct)), int(np.sum(b_correct & ~a_correct))
    if only_a == only_b:
        return McNemar(only_a, only_b, 1.0, 1.0)
    tests = binomtest(only_a, only_a + only_b), chisquare([only_a, only_b])
    return McNemar(only_a, only_b, *(float(test.pvalue) for test in tests))
