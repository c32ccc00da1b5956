"""Does an arm differ from the baseline, over training seeds and test documents alike?

Seeds and documents are crossed random effects. The paired differences between seeds give one part of the
variance, and a jackknife over documents the other. The margin weights each part by its own Student
quantile, as Banerjee's interval does: with so few seeds, a bootstrap's or Welch's interval is too narrow.

Under cross-validation a document also trains the models of the other folds. Nadeau and Bengio's correction
allows for that. It applies to the documents' part alone, since the luck of training is each run's own.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import stdtrit

from .ratios import Floats
from .significance import Figures

LEVEL = 0.05
SMALLEST_P = 1e-12
MOST_SEEDS = 10_000  # that a projection tries


class Term(NamedTuple):
    """One system's part in a difference."""

    sign: int
    counts: Floats  # [seeds, documents, columns]


@dataclass(frozen=True)
class Effect:
    difference: float  # the mean over seeds
    seeds: int
    documents: int
    seed_variance: float  # of the difference, from run to run; 0 with one run
    document_variance: float  # likewise
    shared_variance: float  # how a document's difference varies from seed to seed, which both of those hold
    folds: int = 1  # runs for each seed, which share out the documents

    @property
    def runs(self) -> int:
        return self.seeds * self.folds

    @property
    def covers(self) -> list[str]:
        return [name for name, count in (("seeds", self.runs), ("documents", self.documents)) if count > 1]

    def margin(self, level: float = LEVEL) -> float:
        """Half the width of the interval that misses the true difference at most `level` of the time."""
        by_runs, by_documents = (stdtrit(max(n - 1, 1), level / 2) ** 2 for n in (self.runs, self.documents))
        lasting, overlap = max(self.document_variance - self.shared_variance, 0), 0.0
        if self.folds > 1:
            lasting *= 1 - 1 / self.seeds  # folds differ in their documents, so the runs' part has the rest
            overlap = self.document_variance * self.folds / (self.folds - 1)
        both = by_runs * self.seed_variance + by_documents * lasting
        # A few seeds can agree by luck, and that must not beat the interval for documents alone.
        return sqrt(max(both, by_documents * self.document_variance) + by_documents * overlap)

    def with_seeds(self, seeds: int) -> "Effect":
        """What the same study would give with that many seeds, if the variances are as measured."""
        share, shared = self.seeds / seeds, min(self.shared_variance, self.document_variance)
        return replace(
            self,
            seeds=seeds,
            seed_variance=self.seed_variance * share,
            document_variance=self.document_variance - shared * (1 - share),
            shared_variance=shared * share,
        )

    def seeds_needed(self, margin: float) -> int | None:
        """The fewest seeds that narrow the interval to that margin. None if the documents alone forbid it."""
        tried = range(1 if self.folds > 1 else 2, MOST_SEEDS + 1)
        place = bisect_left(tried, True, key=lambda seeds: self.with_seeds(seeds).margin() <= margin)
        return tried[place] if place < len(tried) else None

    @property
    def p(self) -> float:
        """Two-sided: the level at which the interval just reaches zero."""
        size = abs(self.difference)
        if not self.covers or size <= self.margin(1 - SMALLEST_P):
            return 1.0
        if size >= self.margin(SMALLEST_P):
            return SMALLEST_P
        return float(brentq(lambda level: self.margin(level) - size, SMALLEST_P, 1 - SMALLEST_P))


def measure_effects(baseline: Floats, arm: Floats, figures: Figures) -> dict[str, Effect]:
    """Both are counts, [seeds, documents, columns], with seeds and documents in the same order."""
    return measure_contrast([Term(-1, baseline), Term(1, arm)], figures)


def measure_contrast(
    terms: Sequence[Term], figures: Figures, folds: NDArray[np.int_] | None = None
) -> dict[str, Effect]:
    """The signed sum of each figure over `terms`, whose seeds and documents are in the same order.

    Args:
        folds: [seeds, documents], the fold from 0 upward that tested each document under each seed.
    """

    def signed(totals: Callable[[Floats], Floats]) -> dict[str, Floats]:
        own = [(sign, figures(totals(counts))) for sign, counts in terms]
        return {name: np.sum([sign * found[name] for sign, found in own], axis=0) for name in own[0][1]}

    by_seed = signed(lambda counts: counts.sum(axis=1))
    less_one = signed(lambda counts: counts.sum(axis=1, keepdims=True) - counts)
    if folds is None:
        by_run = {name: own[:, None] for name, own in by_seed.items()}
    else:
        tested = folds[:, None] == np.arange(folds.max() + 1)[:, None]  # [seeds, folds, documents]
        by_run = signed(lambda counts: tested @ counts)
    return {name: _effect(by_seed[name], by_run[name], less_one[name]) for name in by_seed}


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected so that the chance of any false finding among them is at most the level."""
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1)).clip(max=1)
    return [float(p) for p in corrected[np.argsort(order)]]


def _effect(by_seed: Floats, by_run: Floats, less_one: Floats) -> Effect:
    """`by_run` is [seeds, folds]. `less_one` is each seed's difference without each document in turn."""
    seeds, documents = less_one.shape
    shifts = (less_one - less_one.mean(axis=1, keepdims=True)) * sqrt(1 - 1 / documents)

    def of_the_mean(values: Floats) -> float:
        return float(values.var(axis=0, ddof=1).sum()) / len(values) if len(values) > 1 else 0.0

    variances = of_the_mean(by_run.ravel()), float(np.square(shifts.mean(axis=0)).sum()), of_the_mean(shifts)
    return Effect(float(by_seed.mean()), seeds, documents, *variances, by_run.shape[1])
