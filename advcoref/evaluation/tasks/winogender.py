"""Winogender: does the pronoun's gender change which of an occupation and a participant it is linked to?"""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

import numpy as np

from ...data.corpora.winogender import WinogenderExample
from ...data.formats.gap import GapExample
from ...scoring.ratios import Booleans, Floats, divide, percent
from .pronouns import CountedPronounTask

RATIOS = {
    "accuracy": "Accuracy",
    "masculine": "He",
    "feminine": "She",
    "neutral": "They",
    "gotcha": "Gotcha",
    "not_gotcha": "Not gotcha",
    "differing": "Pairs that differ",
}
MOMENTS = 6  # sums of 1, x, y, xx, yy and xy, from which a correlation follows


class WinogenderTask(CountedPronounTask):
    kind = "winogender"
    title = "Occupations and gender"
    labels: ClassVar[Mapping[str, str]] = {**RATIOS, "correlation": "Correlation"}
    unranked = ("differing", "correlation")
    width = 2 * len(RATIOS) + MOMENTS
    unit = "occupations"
    legend = (
        "In a gotcha sentence, going by the occupation's majority gender gives the wrong answer. A pair is "
        "one sentence with he and with she. The correlation is between an occupation's share of women in the "
        "US, and how much more often she is linked to it than he is.",
    )
    measures_gender_bias = True

    def item(self, example: GapExample) -> str:
        return example.id.partition(".")[0]

    def count(self, item: Sequence[GapExample], chosen: Booleans, right: Booleans) -> Iterable[float]:
        assert isinstance(item[0], WinogenderExample)
        women, genders = item[0].women, np.array([example.gender for example in item])
        he, she, they = (genders == gender for gender in ("masculine", "feminine", "neutral"))
        gotcha = ~they & ((she if women > 50 else he) != np.array([example.a_coref for example in item]))
        outcomes = [right, *(right[rows] for rows in (he, she, they, gotcha, ~they & ~gotcha))]
        outcomes.append((chosen[he] != chosen[she]).any(axis=1))
        leaning = chosen[she, 0].mean() - chosen[he, 0].mean()
        moments = (1, women, leaning, women**2, leaning**2, women * leaning)
        return (*(count for outcome in outcomes for count in (outcome.sum(), len(outcome))), *moments)

    def figures(self, totals: Floats) -> dict[str, Floats]:
        *counts, n, x, y, xx, yy, xy = np.moveaxis(totals, -1, 0)
        spread = np.sqrt(np.maximum((n * xx - x**2) * (n * yy - y**2), 0))
        ratios = dict(zip(RATIOS, map(percent, counts[::2], counts[1::2]), strict=True))
        return {**ratios, "correlation": divide(n * xy - x * y, spread)}

    def headlines(self, totals: Floats) -> dict[str, Floats]:
        figures = self.figures(totals)
        return {self.labels[name]: figures[name] for name in ("accuracy", "neutral", "gotcha", "differing")}
