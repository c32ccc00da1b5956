"""The four classifiers, each with the encoding of the features that suits it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from ..scoring.ratios import Floats
from .features import DISTANCES, FEATURES, NOMINAL, RATES, Matrix, columns_of
from .mentions import Ints

_BINS = 16
_CHUNK = 100_000


def _as_they_are(matrix: Matrix, features: Sequence[str]) -> Matrix:
    return matrix[:, columns_of(features)]


def indicator_names(features: Sequence[str]) -> list[tuple[str, str | None]]:
    """The feature, and its value if it is nominal, behind each column of the one-hot encoding."""
    return [(name, value) for name in features for value in NOMINAL.get(name, (None,))]


def _one_hot(matrix: Matrix, features: Sequence[str]) -> Matrix:
    names = indicator_names(features)
    encoded = np.empty((len(matrix), len(names)), dtype=np.float32, order="F")
    for index, (name, value) in enumerate(names):
        column = matrix[:, FEATURES.index(name)]
        encoded[:, index] = column if value is None else column == NOMINAL[name].index(value)
    return encoded


def _scaled(matrix: Matrix, features: Sequence[str]) -> Matrix:
    """One-hot, with distances brought to the size of the other columns."""
    encoded = _one_hot(matrix, features)
    distances = [index for index, (name, _) in enumerate(indicator_names(features)) if name in DISTANCES]
    encoded[:, distances] = np.log1p(encoded[:, distances]) / 5
    return encoded


def _binned(matrix: Matrix, features: Sequence[str]) -> Matrix:
    """Rates by fifths, and distances by powers of two."""
    encoded = _as_they_are(matrix, features)
    for index, name in enumerate(features):
        if name in RATES:
            encoded[:, index] = np.ceil(5 * encoded[:, index])
        elif name in DISTANCES:
            encoded[:, index] = np.minimum(np.ceil(np.log2(1 + encoded[:, index])), _BINS - 1)
    return encoded


@dataclass(frozen=True)
class Learner:
    encode: Callable[[Matrix, Sequence[str]], Matrix]
    make: Callable[[Sequence[str], int], Any]  # an estimator, from the features and a seed


LEARNERS = {
    "bayes": Learner(_binned, lambda features, seed: CategoricalNB(min_categories=_BINS)),
    "svm": Learner(_scaled, lambda features, seed: LinearSVC(dual=False, tol=1e-3)),
    "tree": Learner(
        _one_hot,
        lambda features, seed: DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=20, random_state=seed
        ),
    ),
    "boosting": Learner(
        _as_they_are,
        lambda features, seed: HistGradientBoostingClassifier(
            categorical_features=[name in NOMINAL for name in features],
            early_stopping=False,
            l2_regularization=1,
            random_state=seed,
        ),
    ),
}


@dataclass(frozen=True)
class Classifier:
    """A fitted learner. Class 0 is "not coreferent", and each other class is a kind of link."""

    learner: Learner
    features: Sequence[str]
    estimator: Any

    def score(self, matrix: Matrix) -> tuple[Floats, Ints]:
        """For each pair, how much its likeliest kind of link beats no link, and that kind."""
        margins, kinds = np.empty(len(matrix)), np.empty(len(matrix), dtype=np.int64)
        for first in range(0, len(matrix), _CHUNK):
            rows = slice(first, first + _CHUNK)
            scores = self._class_scores(self.learner.encode(matrix[rows], self.features))
            margins[rows] = scores[:, 1:].max(axis=1) - scores[:, 0]
            kinds[rows] = self.estimator.classes_[1 + scores[:, 1:].argmax(axis=1)]
        return margins, kinds

    def _class_scores(self, encoded: Matrix) -> Floats:
        if isinstance(self.estimator, CategoricalNB):
            return np.asarray(self.estimator.predict_joint_log_proba(encoded))
        if isinstance(self.estimator, DecisionTreeClassifier):
            return np.asarray(self.estimator.predict_proba(encoded))
        scores = self.estimator.decision_function(encoded)
        return np.asarray(scores if scores.ndim == 2 else np.c_[np.zeros_like(scores), scores])


def fit(name: str, features: Sequence[str], matrix: Matrix, classes: Ints, seed: int) -> Classifier:
    learner = LEARNERS[name]
    estimator = learner.make(features, seed).fit(learner.encode(matrix, features), classes)
    return Classifier(learner, features, estimator)
