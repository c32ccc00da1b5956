"""Does an arm differ from the baseline, over training seeds and test documents alike?

Seeds and documents are crossed random effects. The paired differences between seeds give one part of the
variance, and a jackknife over documents the other. The margin weights each part by its own Student
quantile, as Banerjee's interval does: with so few seeds, a bootstrap's or Welch's interval is too narrow.

Under cross-validation a document also trains the models of the other folds. Nadeau and Bengio's correction
allows for that. It applies to the documents' part alone, since each run's training noise is independent.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import stdtrit

from .ratios import Floats
from .significance import FEWEST_DOCUMENTS, Figures

LEVEL = 0.05
SMALLEST_P = 1e-12
MOST_SEEDS = 10_000  # that the planner tries


class Term(NamedTuple):
    """One system's part in a difference."""

    sign: int
    counts: Floats  # [seeds, documents, columns]


class Variances(NamedTuple):
    """The three variances of an `Effect`. Each may be an array of draws."""

    seed: Floats | float
    document: Floats | float
    shared: Floats | float

    def scaled(self, share: float) -> "Variances":
        """The variances of a study with 1 / `share` times as many seeds."""
        shared = np.minimum(self.shared, self.document)
        return Variances(self.seed * share, self.document - shared * (1 - share), shared * share)


def quantiles(runs: int, documents: int, level: float = LEVEL) -> tuple[float, float]:
    """Student's two-sided quantiles, for the runs and for the documents."""
    return -stdtrit(max(runs - 1, 1), level / 2), -stdtrit(max(documents - 1, 1), level / 2)


def squared_margin(variances: Variances, seeds: int, folds: int, weights: tuple[float, float]) -> Floats:
    """The square of the interval's half-width if `weights` are `quantiles`, or the variance if both are 1."""
    by_runs, by_documents = (weight**2 for weight in weights)
    lasting, overlap = np.maximum(variances.document - variances.shared, 0), variances.document * 0
    if folds > 1:
        lasting *= 1 - 1 / seeds  # the rest is in the runs' variance, as folds differ in their documents
        overlap = variances.document * folds / (folds - 1)
    both = by_runs * variances.seed + by_documents * lasting
    # A few seeds can agree by luck, so the interval is never narrower than that for documents alone.
    return np.asarray(np.maximum(both, by_documents * variances.document) + by_documents * overlap)


@dataclass(frozen=True)
class Effect:
    difference: float  # the mean over seeds
    seeds: int
    documents: int
    seed_variance: float  # of the difference, due to the choice of runs; 0 with one run
    document_variance: float  # due to the choice of documents
    shared_variance: float  # in both of those: how a document's difference varies from seed to seed
    folds: int = 1  # runs for each seed, which share out the documents

    @property
    def runs(self) -> int:
        return self.seeds * self.folds

    @property
    def covers(self) -> list[str]:
        return [name for name, count in (("seeds", self.runs), ("documents", self.documents)) if count > 1]

    @property
    def variances(self) -> Variances:
        return Variances(self.seed_variance, self.document_variance, self.shared_variance)

    def margin(self, level: float = LEVEL) -> float:
        """Half the width of the interval that misses the true difference at most `level` of the time."""
        weights = quantiles(self.runs, self.documents, level)
        return sqrt(squared_margin(self.variances, self.seeds, self.folds, weights))

    def with_seeds(self, seeds: int) -> "Effect":
        """What the same study would give with that many seeds, if the variances are as measured."""
        by_seed, by_document, shared = map(float, self.variances.scaled(self.seeds / seeds))
        return Effect(self.difference, seeds, self.documents, by_seed, by_document, shared, self.folds)

    @property
    def p(self) -> float:
        """Two-sided: the level at which the interval just reaches zero."""
        size = abs(self.difference)
        if not self.covers or size <= self.margin(1 - SMALLEST_P):
            return 1.0
        if size >= self.margin(SMALLEST_P):
            return SMALLEST_P
        return float(brentq(lambda level: self.margin(level) - size, SMALLEST_P, 1 - SMALLEST_P))


def measure_contrast(
    terms: Sequence[Term], figures: Figures, folds: NDArray[np.int_] | None = None
) -> dict[str, Effect]:
    """The signed sum of each figure over `terms`, whose seeds and documents are in the same order.

    Args:
        folds: [seeds, documents], the fold from 0 upward that tested each document under each seed.
    """

    def signed(totals: Callable[[Floats], Floats]) -> dict[str, Floats]:
        parts = [(sign, figures(totals(counts))) for sign, counts in terms]
        return {name: np.sum([sign * part[name] for sign, part in parts], axis=0) for name in parts[0][1]}

    by_seed = signed(lambda counts: counts.sum(axis=1))
    less_one = signed(lambda counts: counts.sum(axis=1, keepdims=True) - counts)
    if folds is None:
        by_run = {name: values[:, None] for name, values in by_seed.items()}
    else:
        tested = folds[:, None] == np.arange(folds.max() + 1)[:, None]  # [seeds, folds, documents]
        by_run = signed(lambda counts: tested @ counts)
    return {name: _effect(by_seed[name], by_run[name], less_one[name]) for name in by_seed}


def why_too_small(effect: Effect) -> str | None:
    """Why there are too few runs or documents for a verdict, if there are."""
    if effect.runs < 2:
        return "one run an arm does not show the luck of training"
    if effect.documents < FEWEST_DOCUMENTS:
        return f"a verdict takes {FEWEST_DOCUMENTS} test documents, and this has {effect.documents}"
    return None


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
