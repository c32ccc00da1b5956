"""Every interval, p-value and star of `compare`, `stress` and `ablate` comes from this module.

A score is uncertain for two reasons: the choice of test documents, and the luck of training. A jackknife
over documents measures the first. The spread between paired runs measures the second, where there are
several. An interval weights each variance by its own Student quantile, as Banerjee's does: with so few seeds,
a bootstrap's or Welch's is too narrow. The p-value is the level at which the interval reaches zero, and a
difference is beyond noise if that is under 0.05 after Holm's correction for its family.

Under cross-validation a document also trains the models of the other folds. Nadeau and Bengio's correction
allows for that. It applies to the documents' part alone, since each run's training noise is independent.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .ratios import Floats

Interval = tuple[float, float]

LEVEL = 0.05
SMALLEST_P = 1e-12
TIE = 1e-9  # differences closer than this count as equal, since rounding depends on the order of a sum
FEWEST_DOCUMENTS = 6  # for a test. Five all move the same way by chance once in sixteen times
LOWEST_SCORE = 1.0  # for a verdict. A system that scores less has learnt nothing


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
    from scipy.special import stdtrit  # slow to import, and `score` has no use for it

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
    """A difference with its variances, from which its interval and its p-value follow."""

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
    def variances(self) -> Variances:
        return Variances(self.seed_variance, self.document_variance, self.shared_variance)

    def margin(self, level: float = LEVEL) -> float:
        """Half the width of the interval that misses the true difference at most `level` of the time."""
        weights = quantiles(self.runs, self.documents, level)
        return sqrt(squared_margin(self.variances, self.seeds, self.folds, weights))

    @property
    def interval(self) -> Interval:
        return self.difference - self.margin(), self.difference + self.margin()

    @property
    def is_testable(self) -> bool:
        return self.documents >= FEWEST_DOCUMENTS

    @cached_property
    def p(self) -> float:
        """Two-sided: the level at which the interval just reaches zero."""
        from scipy.optimize import brentq
        from scipy.special import stdtr

        size = abs(self.difference)
        if not self.is_testable or size <= max(TIE, self.margin(1 - SMALLEST_P)):
            return 1.0
        if size >= self.margin(SMALLEST_P):
            return SMALLEST_P
        if self.runs == 1:  # the margin is then Student's alone
            return float(2 * stdtr(self.documents - 1, -size / sqrt(self.document_variance)))
        return float(brentq(lambda level: self.margin(level) - size, SMALLEST_P, 1 - SMALLEST_P))

    def with_seeds(self, seeds: int) -> "Effect":
        """What the same study would give with that many seeds, if the variances are as measured."""
        by_seed, by_document, shared = map(float, self.variances.scaled(self.seeds / seeds))
        return Effect(self.difference, seeds, self.documents, by_seed, by_document, shared, self.folds)


def holm(p_values: Sequence[float]) -> list[float]:
    """A family's p-values, corrected so that the chance of any false finding in it is at most the level."""
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1)).clip(max=1)
    return [float(p) for p in corrected[np.argsort(order)]]


@dataclass(frozen=True, eq=False)
class Estimate:
    """A score or a difference of scores, with what each run and each document adds to it.

    Estimates from the same seeds and documents can be subtracted and averaged, and so stay paired.
    """

    change: float  # the mean over seeds. A score is its change from zero
    score: float  # the one that the change leads to
    by_run: Floats  # [seeds, folds], on each run's own test documents
    shifts: Floats  # [seeds, documents], the jackknife's. Their squares sum to a seed's variance
    repeats: Floats  # as `shifts`. A joined text has its shift at its first original, and here at the others
    changed_texts: int  # how many documents could show the change

    @cached_property
    def effect(self) -> Effect:
        def variance_of_mean(values: Floats) -> float:
            return float(values.var(axis=0, ddof=1).sum()) / len(values) if len(values) > 1 else 0.0

        shifts, (seeds, folds) = self.shifts.mean(axis=0), self.by_run.shape
        # In a mean of several tests, a joined text varies together with each of its originals in the others.
        by_document = float(shifts @ shifts + 2 * max(shifts @ self.repeats.mean(axis=0), 0))
        variances = variance_of_mean(self.by_run.ravel()), by_document, variance_of_mean(self.shifts)
        return Effect(self.change, seeds, min(self.changed_texts, len(shifts)), *variances, folds)

    @property
    def interval(self) -> Interval:
        return self.effect.interval

    def __sub__(self, other: "Estimate") -> "Estimate":
        return weighted_sum([self, other], [1, -1])

    def relative_to(self, clean: "Estimate") -> "Estimate":
        """As a percentage of a score, which is uncertain too."""
        scale = 100 / clean.score if clean.score else 0.0
        spread = weighted_sum([self, clean], [scale, -(scale**2) * self.change / 100])
        return replace(spread, change=scale * self.change, score=self.score, changed_texts=self.changed_texts)


def weighted_sum(estimates: Sequence[Estimate], weights: Sequence[float]) -> Estimate:
    change, score, by_run, shifts, repeats = (
        np.tensordot(weights, [getattr(estimate, part) for estimate in estimates], 1)
        for part in ("change", "score", "by_run", "shifts", "repeats")
    )
    texts = max(estimate.changed_texts for estimate in estimates)
    return Estimate(float(change), float(score), by_run, shifts, repeats, texts)


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    return weighted_sum(estimates, [1 / len(estimates)] * len(estimates))


def estimate_scores(
    counts: Floats, figures: Callable[[Floats], dict[str, Floats]], folds: NDArray[np.int_] | None = None
) -> dict[str, Estimate]:
    """One system's figures on one test set.

    Args:
        counts: [documents, columns], or [seeds, documents, columns]. A row of zeros takes no part.
        figures: from summed counts, [..., columns], to each figure by its name, [...].
        folds: [seeds, documents], the fold from 0 upward that tested each document under each seed.
    """
    counts = counts if counts.ndim == 3 else counts[None]
    totals, used = counts.sum(axis=1, keepdims=True), counts.any(axis=(0, 2))
    by_seed, less_one, size = figures(totals), figures(totals - counts), max(int(used.sum()), 1)
    by_run = by_seed
    if folds is not None:
        by_run = figures((folds[:, None] == np.arange(folds.max() + 1)[:, None]) @ counts)

    def estimate(name: str) -> Estimate:
        score, kept = float(by_seed[name].mean()), less_one[name] * used
        shifts = (kept - kept.sum(axis=1, keepdims=True) / size) * used * sqrt(1 - 1 / size)
        return Estimate(score, score, by_run[name], shifts, np.zeros_like(shifts), int(used.sum()))

    return {name: estimate(name) for name in by_seed}


def estimate_score(counts: Floats, figure: Callable[[Floats], Floats]) -> Estimate:
    """`estimate_scores`, for a single figure."""
    return estimate_scores(counts, lambda totals: {"": figure(totals)})[""]
