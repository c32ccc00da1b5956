"""One experiment: fit on train, choose the linker on dev, and only then look at test."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ..core.document import Clusters, Document, TypedLink
from ..core.errors import AdvcorefError, unknown
from ..scoring.clusters import conll_f1, count_clusters, drop_singletons, score_documents
from ..scoring.ratios import Floats
from .features import FEATURES
from .learners import LEARNERS, Classifier, fit
from .link_types import anaphor_types, score_link_types
from .linking import STRATEGIES, Linker, close, tune
from .mentions import Ints, Pairs
from .sampling import SIZES
from .splits import PairData, Split


@dataclass(frozen=True)
class Setting:
    """The defaults are the grid's best on ANCOR's dev split."""

    learner: str = "boosting"
    size: str = "window"
    features: tuple[str, ...] = FEATURES
    strategy: str | None = None  # None lets dev choose
    link_types: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        for kind, name, known in (
            ("learner", self.learner, LEARNERS),
            ("training set", self.size, SIZES),
            ("way of linking", self.strategy, STRATEGIES),
        ):
            if name is not None and name not in known:
                raise unknown(kind, name, known)
        if not self.features:
            raise AdvcorefError("No feature is left to learn from. Name another.")


@dataclass(frozen=True)
class System:
    setting: Setting
    classifier: Classifier
    types: Sequence[str]  # the names of the classes from 1 on, if links are typed
    positives: int
    negatives: int
    linker: Linker
    dev_f1: float

    def to_json(self) -> dict[str, Any]:
        return {
            **asdict(self.setting),
            **asdict(self.linker),
            "positives": self.positives,
            "negatives": self.negatives,
            "dev_conll_f1": self.dev_f1,
        }


def train(data: PairData, setting: Setting) -> System:
    classifier, types, classes = fit_classifier(data, setting)
    scores = np.empty(0)

    def scored(window: int) -> tuple[Pairs, Floats]:
        """Most searches never reach the widest window, so pairs are scored only as it grows."""
        nonlocal scores
        pairs, matrix = data.dev.within(window)
        if len(pairs) > len(scores):
            scores = np.r_[scores, classifier.score(matrix[len(scores) :])[0]]
        return pairs, scores[: len(pairs)]

    def quality(linker: Linker) -> float:
        pairs, margins = scored(linker.window)
        response = _chains(data, data.dev, pairs[linker.choose(pairs, margins)])
        counts = count_clusters([document.clusters for document in data.dev.key], response, singletons=True)
        return float(conll_f1(counts.sum(axis=0)))

    strategies = STRATEGIES if setting.strategy is None else (setting.strategy,)
    positives = int(np.count_nonzero(classes))
    linker, dev_f1 = tune(scored, quality, strategies, data.windows)
    return System(setting, classifier, types, positives, len(classes) - positives, linker, dev_f1)


def fit_classifier(data: PairData, setting: Setting) -> tuple[Classifier, Sequence[str], Ints]:
    """The classifier, the link types that it tells apart, and the classes of the pairs that it saw."""
    pairs, matrix = data.training_set(setting.size, setting.seed)
    chains = data.train.mentions["chain"]
    classes = (chains[pairs.antecedents] == chains[pairs.anaphors]).astype(np.int64)
    types: Sequence[str] = ()
    if setting.link_types:
        types, typed = anaphor_types(data.train.mentions)
        usable = (classes == 0) | (typed[pairs.anaphors] > 0)
        matrix, classes = matrix[usable], (classes * typed[pairs.anaphors])[usable]
    if classes.all() or not classes.any():
        raise AdvcorefError(
            f"Of {len(classes)} training pairs, {np.count_nonzero(classes)} are coreferent, "
            "and learning needs both kinds. Give more documents with chains."
        )
    return fit(setting.learner, setting.features, matrix, classes, setting.seed), types, classes


def predict(data: PairData, system: System) -> list[Document]:
    """The test documents with the system's chains and link types, and none of the corpus's labels."""
    mentions = data.test.mentions
    pairs, matrix = data.test.within(system.linker.window)
    scores, classes = system.classifier.score(matrix)
    rows = system.linker.choose(pairs, scores)
    links: list[list[TypedLink]] = [[] for _ in data.test.key]
    for row in rows if system.types else ():
        ends = mentions.spans[pairs.anaphors[row]], mentions.spans[pairs.antecedents[row]]
        number = mentions["document"][pairs.anaphors[row]]
        links[number].append(TypedLink(*ends, system.types[classes[row] - 1]))
    answers = zip(data.test.key, _chains(data, data.test, pairs[rows]), links, strict=True)
    return [
        Document(key.doc_key, key.sentences, chains, key.genre, key.speakers, links=tuple(typed))
        for key, chains, typed in answers
    ]


def score_predictions(key: Sequence[Document], response: Sequence[Document]) -> dict[str, Any]:
    scores = score_documents(key, response).scores()
    if any(document.links for document in response):
        scores["link_types"] = score_link_types(key, response)
    return scores


def f1_only(scores: dict[str, Any]) -> dict[str, float]:
    """The F1 of the slides' metrics, and CoNLL F1."""
    figures = {name: scores[name]["f1"] for name in ("muc", "bcubed", "ceafm", "ceafe", "blanc")}
    return {**figures, "conll_f1": scores["conll_f1"]}


def score_floor(key: Sequence[Document]) -> dict[str, float]:
    """The scores of linking nothing: every gold mention is a chain of its own."""
    alone = [replace(document, clusters=tuple((span,) for span in document.mentions)) for document in key]
    return f1_only(score_documents(key, alone).scores())


def _chains(data: PairData, split: Split, links: Pairs) -> list[Clusters]:
    chains = close(split.mentions, links)
    return chains if data.singletons else list(map(drop_singletons, chains))
