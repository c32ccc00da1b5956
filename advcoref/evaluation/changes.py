"""How much a score changes between two answers to the same texts, and whether that is beyond noise."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..scoring.effects import LEVEL, Estimate, Interval, estimate_score, holm
from ..scoring.ratios import Floats
from .store import Typed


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


def estimate_change(
    before: Floats,
    after: Floats,
    figure: Callable[[Floats], Floats],
    texts: int,
    sources: Sequence[list[int]] | None = None,
) -> Estimate:
    """Measure a change.

    Args:
        before, after: counts, [texts, columns]. A text with only zeros takes no part.
        figure: the score of summed counts, from [..., columns] to [...].
        texts: how many of the texts differ between the two.
        sources: the rows of `before` that each row of `after` was made from, if not just the same row.

    Returns:
        An estimate over the rows of `before`, so that changes from the same texts can be averaged.
    """
    sources = sources or [[row] for row in range(len(before))]
    starts = np.cumsum([0, *map(len, sources[:-1])])
    old = estimate_score(np.add.reduceat(before[np.concatenate(sources)], starts), figure)
    change = (new := estimate_score(after, figure)) - old
    shifts, repeats = np.zeros((2, 1, len(before)))
    for shift, (first, *others) in zip(change.shifts[0], sources, strict=True):
        shifts[0, first], repeats[0, others] = shift, shift
    return replace(change, score=new.score, shifts=shifts, repeats=repeats, changed_texts=texts)


def judge_together(family: Sequence[Estimate], *, share: float = 1.0) -> dict[Estimate, Change]:
    """Test each change, with Holm's correction for those that rest on enough texts to be tested.

    Args:
        share: the part of the 5% chance of any false finding that these tests may use.
    """
    tested = [estimate for estimate in family if estimate.effect.is_testable]
    corrected = dict(zip(tested, holm([estimate.effect.p for estimate in tested]), strict=True))
    return {
        estimate: Change(
            change=estimate.change,
            interval=estimate.interval,
            changed_texts=estimate.changed_texts,
            p=estimate.effect.p,
            p_corrected=min(corrected.get(estimate, 1.0) / share, 1.0),
        )
        for estimate in family
    }
