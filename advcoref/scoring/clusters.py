"""MUC, B3, CEAF, BLANC, LEA and mention detection for a corpus, from each document's counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from ..core.document import Clusters, Document
from .alignment import pair_documents
from .corefud import Match, matched
from .overlap import Counts, Ratios, count, count_as_corefud
from .ratios import Floats, Score, divide, score

METRICS = {
    "muc": "MUC",
    "bcubed": "B3",
    "ceafe": "CEAF-e",
    "ceafm": "CEAF-m",
    "blanc": "BLANC",
    "lea": "LEA",
    "mentions": "Mentions",
}
COLUMNS = tuple(f"{metric}_{part}" for metric in Counts._fields for part in Ratios._fields)
CONLL_WIDTH = 3 * len(Ratios._fields)  # the leading columns, which are all that CoNLL F1 needs


@dataclass(frozen=True, eq=False)
class Tally:
    """Numerators and denominators for each document. It holds no document names and no text."""

    counts: Floats  # [documents, COLUMNS]
    genres: tuple[str | None, ...]
    problems: Mapping[str, int] = field(default_factory=dict)
    as_corefud: bool = False  # the CorefUD scorer computes BLANC differently

    def scores(self) -> dict[str, Any]:
        """Unrounded percentages, overall and by genre."""
        genres = np.array(self.genres, dtype=object)
        named = sorted({genre for genre in self.genres if genre})
        by_genre = {genre: _scores(self.counts[genres == genre], self.as_corefud) for genre in named}
        return {**_scores(self.counts, self.as_corefud), "genres": by_genre, "problems": dict(self.problems)}

    def to_json(self) -> dict[str, Any]:
        """A string of numbers for each column, so that indented JSON stays small."""
        names = list(dict.fromkeys(self.genres))
        columns = {"genre": [names.index(genre) for genre in self.genres]}
        columns.update(zip(COLUMNS, self.counts.T.tolist(), strict=True))
        packed = {name: " ".join(str(x).removesuffix(".0") for x in row) for name, row in columns.items()}
        return {"genres": names, "problems": dict(self.problems), **packed}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        counts = np.array([stored[name].split() for name in COLUMNS], dtype=float).T.copy()
        genres = tuple(stored["genres"][int(index)] for index in stored["genre"].split())
        return cls(counts, genres, stored["problems"])


def score_documents(
    key: Sequence[Document],
    response: Sequence[Document],
    *,
    singletons: bool = True,
    match: Match | None = None,
    language: str = "en",
    heads_from_trees: bool = False,
) -> Tally:
    """Score the documents of `response` against those of `key` that have the same `doc_key`.

    Args:
        singletons: False first drops the clusters of one mention from both sides.
        match: `exact` or `head` pairs mentions as the CorefUD scorer does.
        language: for finding heads in a key that has no trees.
        heads_from_trees: True takes heads from the key's trees, and not from either side's CoNLL-U.
    """
    partners, problems = pair_documents(key, response)
    genres = tuple(document.genre for document in key)
    if match:
        rows = [
            count_as_corefud(*matched(gold, predicted, match, singletons, language, heads_from_trees))
            for gold, predicted in zip(key, partners, strict=True)
        ]
        return Tally(np.array(rows, dtype=float).reshape(len(rows), len(COLUMNS)), genres, problems, True)
    clusters = [predicted.clusters if predicted else () for predicted in partners]
    counts = count_clusters([gold.clusters for gold in key], clusters, singletons=singletons)
    return Tally(counts, genres, problems)


def count_clusters(key: Sequence[Clusters], response: Sequence[Clusters], *, singletons: bool) -> Floats:
    """The counts, [documents, COLUMNS], of two lists that are already in the same order."""
    if not singletons:
        key, response = list(map(drop_singletons, key)), list(map(drop_singletons, response))
    rows = [count(gold, predicted) for gold, predicted in zip(key, response, strict=True)]
    return np.array(rows, dtype=float).reshape(len(rows), len(COLUMNS))


def drop_singletons(clusters: Clusters) -> Clusters:
    return tuple(cluster for cluster in clusters if len(set(cluster)) > 1)


def conll_f1(totals: Floats) -> Floats:
    """The mean F1 of MUC, B3 and CEAF-e, from summed counts: [..., COLUMNS] to [...]."""
    muc, bcubed, ceafe = (metric_score(totals, name).f1 for name in ("muc", "bcubed", "ceafe"))
    return (muc + bcubed + ceafe) / 3


def _scores(counts: Floats, as_corefud: bool) -> dict[str, Any]:
    totals = counts.sum(axis=0)
    metrics = {
        name: _blanc(totals, as_corefud) if name == "blanc" else metric_score(totals, name)
        for name in METRICS
    }
    return {
        **{name: metric.to_json() for name, metric in metrics.items()},
        "conll_f1": float(conll_f1(totals)),
        "documents": len(counts),
    }


def metric_score(totals: Floats, name: str) -> Score:
    first = COLUMNS.index(f"{name}_recalled")
    return score(*np.moveaxis(totals[..., first : first + len(Ratios._fields)], -1, 0))


def _blanc(totals: Floats, as_corefud: bool) -> Score:
    """The mean over links and non-links. A half that the key (for CorefUD, each side) lacks is left out."""
    sides = ("key", "response") if as_corefud else ("key",)
    halves = [
        metric_score(totals, name)
        for name in ("links", "non_links")
        if any(totals[COLUMNS.index(f"{name}_{side}")] for side in sides)
    ]
    return Score(*divide(sum(map(np.array, halves), np.zeros(3)), len(halves)))
