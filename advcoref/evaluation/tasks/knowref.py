"""KnowRef: is the pronoun linked to the right candidate, the wrong one, both or neither?"""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

import numpy as np

from ...data.formats.gap import GapExample
from ...scoring.ratios import Booleans, Floats, percent
from .pronouns import CountedPronounTask


class KnowRefTask(CountedPronounTask):
    kind = "knowref"
    title = "Pronouns that need knowledge"
    labels: ClassVar[Mapping[str, str]] = {
        "accuracy": "Accuracy",
        "task_accuracy": "Task accuracy",
        "wrong": "Wrong",
        "both": "Both",
        "neither": "Neither",
    }
    unranked = ("wrong", "both", "neither")
    width = 4
    legend = (
        "Task accuracy counts only the sentences where just one candidate was chosen, so chance is 50.",
    )

    def count(self, item: Sequence[GapExample], chosen: Booleans, right: Booleans) -> Iterable[float]:
        count = chosen.sum()
        is_right = count == 1 and chosen[0, 0] == item[0].a_coref
        return is_right, count == 1 and not is_right, count == 2, count == 0

    def figures(self, totals: Floats) -> dict[str, Floats]:
        right, wrong, both, neither = np.moveaxis(percent(totals, totals.sum(axis=-1, keepdims=True)), -1, 0)
        values = right, percent(right, right + wrong), wrong, both, neither
        return dict(zip(self.labels, values, strict=True))

    def headlines(self, totals: Floats) -> dict[str, Floats]:
        return dict(list(super().headlines(totals).items())[:2])
