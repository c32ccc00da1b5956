"""Precision, recall and F1 as percentages, over any leading axes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Booleans = NDArray[np.bool_]


class Score(NamedTuple):
    precision: Floats
    recall: Floats
    f1: Floats

    def to_json(self) -> dict[str, float]:
        return {name: float(value) for name, value in self._asdict().items()}


def divide(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """A zero denominator gives 0, as in both official scorers."""
    quotient = np.zeros(np.shape(numerator))
    np.divide(numerator, denominator, out=quotient, where=np.not_equal(denominator, 0))
    return quotient


def score(recalled: Floats, key: Floats, correct: Floats, response: Floats) -> Score:
    precision, recall = 100 * divide(correct, response), 100 * divide(recalled, key)
    return Score(precision, recall, divide(2 * precision * recall, precision + recall))


def percent(part: ArrayLike, whole: ArrayLike) -> Floats:
    return 100 * divide(part, whole)
