"""Fits a model's calibration to documents with gold chains."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.document import Clusters, Document
from ..text.languages.english import COORDINATORS
from .confidence import RAW, Calibration, ClusterFeatures, Pair, Weights
from .links import Link
from .names import Name, Namer

PENALTY = 10.0  # on each weight's squared distance from the raw one, so that little data changes little
FEWEST_MENTIONS = 50  # with fewer, a model stays raw

Judged = tuple[Pair, bool]


class Judge:
    """A predicted mention stands for the gold one with the same words, or else with the same head.

    Args:
        document: has the gold chains.
        namer: of that document.
        singletons: whether its corpus labels singletons. What such a corpus leaves unlabelled lies outside
            its scheme, as things do in LitBank's, so a pair of two such mentions cannot be judged.
    """

    def __init__(self, document: Document, namer: Namer, singletons: bool):
        self.namer, self.singletons = namer, singletons
        chains = list(map(namer.names, document.clusters))
        self.by_span = {name.mention: number for number, names in enumerate(chains) for name in names}
        self.by_head = {self._head(name): number for number, names in enumerate(chains) for name in names}
        self.keys = [{name.key for name in names if name.kind != "pronoun"} for names in chains]
        # The third-person pronouns whose chains have a name or a noun phrase.
        self.resolvable = {
            span for span, number in self.by_span.items() if self.keys[number] and namer.is_third_person(span)
        }

    def is_right(self, mention: Name, name: Name) -> bool | None:
        """True if `mention`'s gold chain holds `name`, or a name in the same words. None if unknown."""
        chain, named = self._chain(mention), self._chain(name)
        if chain is None:
            return None if self.singletons and named is None else False
        return chain == named or (name.kind != "pronoun" and name.key in self.keys[chain])

    def _chain(self, name: Name) -> int | None:
        return self.by_span.get(name.mention, self.by_head.get(self._head(name)))

    def _head(self, name: Name) -> tuple[int, bool]:
        """With whether it is a conjunction, since "Ann and Bob" and "Ann" share their head."""
        return name.head, any(self.namer.forms[word] in COORDINATORS for word in name.words)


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
                features = ClusterFeatures(cluster, links, namer)
                entities += _judged(list(features.entity_pairs()), judge)
                phrases += _judged(list(features.phrase_pairs()), judge)
        return entities, phrases


def fit_calibration(documents: Sequence[LinkedDocument]) -> dict[str, Any] | None:
    """The value of a config's `calibration`, or None if the model found too few mentions to fit one."""
    entities, phrases = list[Judged](), list[Judged]()
    for document in documents:
        entity_pairs, phrase_pairs = document.judged_pairs()
        entities += entity_pairs
        phrases += phrase_pairs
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
