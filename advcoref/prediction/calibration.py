"""Fits a model's calibration to documents with gold chains."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.document import Clusters, Document
from .confidence import RAW, Calibration, Evidence, Pair, Weights
from .judging import Judge
from .links import Link
from .names import Namer

PENALTY = 10.0  # on each weight's squared distance from the raw one, so that little data changes little
FEWEST_MENTIONS = 50  # with fewer, a model stays raw

Judged = tuple[Pair, bool]


class LinkedDocument(NamedTuple):
    """A document with its gold chains, and what a model made of it."""

    document: Document
    links: list[Link]
    clusters: Clusters
    language: str
    singletons: bool  # whether its corpus labels them

    def judged_pairs(self) -> tuple[list[Judged], list[Judged]]:
        """The pairs of mentions with their entities' names, and of pronouns with their nearest phrases."""
        namer, links = Namer(self.document, self.language), {link.mention: link for link in self.links}
        judge = Judge(self.document, namer, self.singletons)
        entities, phrases = list[Judged](), list[Judged]()
        for cluster in self.clusters:
            if len(cluster) > 1:
                evidence = Evidence(cluster, links, namer)
                entities += _judged(list(evidence.entity_pairs()), judge)
                phrases += _judged(list(evidence.phrase_pairs()), judge)
        return entities, phrases


def fit_calibration(documents: Sequence[LinkedDocument]) -> dict[str, Any] | None:
    """The value of a config's `calibration`, or None if the model found too few mentions to fit one."""
    entities, phrases = list[Judged](), list[Judged]()
    for document in documents:
        found = document.judged_pairs()
        entities += found[0]
        phrases += found[1]
    if len(entities) < FEWEST_MENTIONS:
        return None
    return Calibration(fit_weights(entities, RAW.entity), fit_weights(phrases, RAW.phrase)).to_json()


def fit_weights(examples: Sequence[Judged], prior: Weights) -> Weights:
    """Logistic regression by Newton's method. scikit-learn's can only pull the weights towards zero."""
    names = sorted({*prior, *(name for pair, _ in examples for name in pair.features)})
    rows = [[pair.features.get(name, 0.0) for name in names] for pair, _ in examples]
    features, labels = np.reshape(rows, (-1, len(names))), np.array([label for _, label in examples])
    centre, weights = np.array([prior.get(name, 0.0) for name in names]), np.zeros(len(names))
    for _ in range(12):
        fitted = (1 + np.tanh(features @ weights / 2)) / 2
        gradient = features.T @ (fitted - labels) + PENALTY * (weights - centre)
        curvature = (features.T * fitted * (1 - fitted)) @ features + PENALTY * np.eye(len(names))
        weights -= np.linalg.solve(curvature, gradient)
    return dict(zip(names, weights.round(4).tolist(), strict=True))


def _judged(pairs: Sequence[Pair], judge: Judge) -> Iterator[Judged]:
    verdicts = [
        (pair, judge.is_right(pair.mention, pair.name)) for pair in pairs if pair.mention != pair.name
    ]
    known = [(pair, verdict) for pair, verdict in verdicts if verdict is not None]
    yield from known
    # The name itself belongs to its entity if any other mention refers to it.
    for pair in pairs:
        if known and pair.mention == pair.name:
            yield pair, any(verdict for _, verdict in known)
