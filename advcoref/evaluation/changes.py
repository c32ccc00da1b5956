"""How much a score changes between two answers to the same texts, and whether that is beyond noise.

The interval is a jackknife over texts with Student's quantile. The test swaps each text's two answers at
random. Both keep a number for each text, so a mean or a difference of changes is tested like a single one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import sqrt
from statistics import fmean

import numpy as np

from ..scoring.ratios import Floats, divide
from ..scoring.significance import FEWEST_DOCUMENTS, ROUNDS, TIE, Interval
from .store import Typed

LEVEL = 0.05
BLOCK = 1_000  # rounds drawn at a time


class Change(Typed):
    """A change in a score, as it is stored. `change` is negative for a loss."""

    change: float
    interval: Interval  # 95%, for this change alone
    changed_texts: int | None = None  # how many texts could show it
    p: float | None = None  # two-sided. None if it was not tested
    p_corrected: float | None = None  # for the other changes that were tested with it

    @property
    def is_beyond_noise(self) -> bool:
        """Where there is no corrected p-value, as in a scorecard of version 1, the interval decides."""
        low, high = self.interval
        return low > 0 or high < 0 if self.p_corrected is None else self.p_corrected < LEVEL


@dataclass(frozen=True, eq=False)
class Estimate:
    """A change in a score, with what each text adds to it."""

    change: float
    score: float  # after the change
    # Both are [2, texts], as `_by_original` lays them out.
    parts: Floats  # they sum to about `change`, and swapping a text's answers changes its part's sign
    shifts: Floats  # the jackknife's, from which `_spread` gives the standard error
    changed_texts: int

    @property
    def interval(self) -> Interval:
        from scipy.special import stdtrit  # slow to import, and `score` has no use for it

        freedom = max(min(self.changed_texts, self.shifts.shape[1]) - 1, 1)
        margin = float(stdtrit(freedom, 1 - LEVEL / 2) * _spread(self.shifts))
        return self.change - margin, self.change + margin

    def __sub__(self, other: "Estimate") -> "Estimate":
        texts = max(self.changed_texts, other.changed_texts)
        parts, shifts = self.parts - other.parts, self.shifts - other.shifts
        return Estimate(self.change - other.change, self.score - other.score, parts, shifts, texts)

    def relative_to(self, clean: "Estimate") -> "Estimate":
        """As a percentage of a score from `estimate_score`, which is uncertain too."""
        scale = 100 / clean.score if clean.score else 0.0
        share = scale * self.change
        shifts = scale * (self.shifts - share / 100 * clean.shifts)
        return replace(self, change=share, parts=scale * self.parts, shifts=shifts)


def estimate_change(
    before: Floats,
    after: Floats,
    figure: Callable[[Floats], Floats],
    texts: int,
    sources: Sequence[list[int]] | None = None,
) -> Estimate:
    """Measure a change.

    Args:
        before, after: counts, [texts, columns]. A text with only zeros in both takes no part.
        figure: the score of summed counts, from [..., columns] to [...].
        texts: how many of the texts differ between the two.
        sources: the rows of `before` that each row of `after` was made from, if not just its own.
    """
    sources, originals = sources or [[row] for row in range(len(before))], len(before)
    starts = np.cumsum([0, *map(len, sources[:-1])])
    before = np.add.reduceat(before[np.concatenate(sources)], starts)
    old, new = before.sum(axis=0), after.sum(axis=0)
    used = before.any(axis=1) | after.any(axis=1)
    size = max(int(used.sum()), 1)
    left_out = (figure(new - after) - figure(old - before)) * used
    shifts = (left_out - left_out.sum() / size) * used * sqrt(1 - 1 / size)
    # Measured at the midpoint, which no swap moves, so that a swap changes only a part's sign.
    middle, half = (old + new) / 2, (after - before) / 2
    parts = figure(middle + half) - figure(middle - half)
    parts, shifts = (_by_original(values, sources, originals) for values in (parts, shifts))
    return Estimate(float(figure(new) - figure(old)), float(figure(new)), parts, shifts, texts)


def _by_original(values: Floats, sources: Sequence[list[int]], originals: int) -> Floats:
    """Each text's value at the first of its originals. A second row repeats it at its other originals."""
    placed = np.zeros((2, originals))
    for value, (first, *others) in zip(values, sources, strict=True):
        placed[0, first], placed[1, others] = value, value
    return placed


def _spread(values: Floats) -> Floats:
    """The standard deviation of a sum of values from `_by_original`, [2, texts, ...] to [...].

    In a mean of several tests, a joined text varies together with each of its originals in the others.
    """
    covariance = np.maximum(np.sum(values[0] * values[1], axis=0), 0)
    return np.asarray(np.sqrt(np.sum(values[0] ** 2, axis=0) + 2 * covariance))


def estimate_score(counts: Floats, figure: Callable[[Floats], Floats]) -> Estimate:
    """A score itself, as the change from no counts at all."""
    return estimate_change(np.zeros_like(counts), counts, figure, len(counts))


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    return Estimate(
        fmean(estimate.change for estimate in estimates),
        fmean(estimate.score for estimate in estimates),
        np.mean([estimate.parts for estimate in estimates], axis=0),
        np.mean([estimate.shifts for estimate in estimates], axis=0),
        max(estimate.changed_texts for estimate in estimates),
    )


def judge_together(
    estimates: Sequence[Estimate], *, share: float = 1.0, rounds: int = ROUNDS
) -> dict[Estimate, Change]:
    """Test each change, with Westfall and Young's step-down correction for the number of tests.

    Unlike Holm's, it allows for tests that share their texts, and so it can find a loss on as few as six.
    A change on fewer than that gets p = 1.

    Args:
        share: the part of the 5% chance of any false finding that these tests may use.
    """
    tested = [estimate for estimate in estimates if estimate.changed_texts >= FEWEST_DOCUMENTS]
    p_values = dict(zip(tested, _p_values(tested, rounds), strict=True)) if tested else {}
    return {
        estimate: Change(
            change=estimate.change,
            interval=estimate.interval,
            changed_texts=estimate.changed_texts,
            p=p,
            p_corrected=min(corrected / share, 1.0),
        )
        for estimate in estimates
        for p, corrected in [p_values.get(estimate, (1.0, 1.0))]
    }


def _p_values(estimates: Sequence[Estimate], rounds: int) -> list[list[float]]:
    """Each estimate's p-value, alone and corrected."""
    parts = np.stack([estimate.parts for estimate in estimates], axis=-1)
    parts[np.abs(parts) < TIE] = 0  # or scaling would blow rounding errors up
    observed = divide(np.abs(parts[0].sum(axis=0)), _spread(parts)) - TIE
    order = np.argsort(observed)  # the weakest first
    parts, observed = divide(parts[0], np.linalg.norm(parts[0], axis=0))[:, order], observed[order]
    random, reached = np.random.default_rng(0), np.ones((2, len(order)))
    for done in range(0, rounds, BLOCK):
        signs = random.choice([-1.0, 1.0], size=(min(BLOCK, rounds - done), len(parts)))
        by_chance = np.abs(signs @ parts)
        reached += np.sum(np.stack([by_chance, np.maximum.accumulate(by_chance, axis=1)]) >= observed, axis=1)
    alone, corrected = reached / (rounds + 1)
    corrected = np.maximum.accumulate(corrected[::-1])[::-1]
    return list(np.stack([alone, corrected], axis=1)[np.argsort(order)].tolist())
