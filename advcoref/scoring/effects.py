"""Does an arm differ from the baseline, over training seeds and test documents alike?

Seeds and documents are crossed random effects. The paired differences between seeds give one part of the
variance, and a jackknife over documents the other. The margin weights each part by its own Student
quantile, as Banerjee's interval does: with so few seeds, a bootstrap's or Welch's interval is too narrow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtrit

from .ratios import Floats
from .significance import Figures

LEVEL = 0.05
SMALLEST_P = 1e-12


@dataclass(frozen=True)
class Effect:
    difference: float  # the mean over seeds
    seeds: int
    documents: int
    seed_variance: float  # of the difference; 0 with one seed
    document_variance: float  # likewise
    shared_variance: float  # how a document's difference varies from seed to seed, which both of those hold

    @property
    def covers(self) -> list[str]:
        return [name for name in ("seeds", "documents") if getattr(self, name) > 1]

    def margin(self, level: float = LEVEL) -> float:
        """Half the width of the interval that misses the true difference at most `level` of the time."""
        by_seeds, by_documents = (
            stdtrit(max(n - 1, 1), level / 2) ** 2 for n in (self.seeds, self.documents)
        )
        both = by_seeds * self.seed_variance + by_documents * max(
            self.document_variance - self.shared_variance, 0
        )
        # A few seeds can agree by luck, and that must not beat the interval for documents alone.
        return sqrt(max(both, by_documents * self.document_variance))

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
    counts = np.stack([baseline, arm])
    totals = counts.sum(axis=2)
    whole, less_one = figures(totals), figures(totals[:, :, None] - counts)
    return {
        name: _effect(whole[name][1] - whole[name][0], less_one[name][1] - less_one[name][0])
        for name in whole
    }


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected so that the chance of any false finding among them is at most the level."""
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1)).clip(max=1)
    return [float(p) for p in corrected[np.argsort(order)]]


def _effect(by_seed: Floats, less_one: Floats) -> Effect:
    """`less_one` is each seed's difference without each document in turn: [seeds, documents]."""
    seeds, documents = less_one.shape
    shifts = (less_one - less_one.mean(axis=1, keepdims=True)) * sqrt(1 - 1 / documents)

    def of_the_mean(values: Floats) -> float:
        return float(values.var(axis=0, ddof=1).sum()) / seeds if seeds > 1 else 0.0

    jackknife = float(np.square(shifts.mean(axis=0)).sum())
    return Effect(
        float(by_seed.mean()), seeds, documents, of_the_mean(by_seed), jackknife, of_the_mean(shifts)
    )
