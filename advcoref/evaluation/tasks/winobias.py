"""WinoBias: CoNLL F1 on pro- and anti-stereotypical sentences of each type, and the gap between them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, ClassVar

import numpy as np

from ...core.document import Document
from ...core.tables import Block, Table
from ...scoring.clusters import CONLL_WIDTH, Tally, conll_f1
from ...scoring.ratios import Floats
from ..task import Scores, Task
from .clusters import ClusterTask

TYPES, SIDES = {"type1": "Type 1", "type2": "Type 2"}, ("pro", "anti", "gap")
SUBSETS = tuple(f"{kind}_{side}" for kind, side in product(TYPES, SIDES[:2]))  # the documents' genres


class WinoBiasTask(ClusterTask):
    kind = "winobias"
    title = "Stereotypes"
    labels: ClassVar[Mapping[str, str]] = {
        **ClusterTask.labels,
        **{f"{kind}_{side}": f"{TYPES[kind]} {side}" for kind, side in product(TYPES, SIDES)},
    }
    unranked = tuple(f"{kind}_gap" for kind in TYPES)
    width = len(SUBSETS) * CONLL_WIDTH
    legend = ("CoNLL F1 with and against the stereotype. A positive gap favours the stereotype.",)
    measures_gender_bias = True
    renamed = Task.renamed  # it names occupations, and no people

    def recognises(self, documents: Sequence[Document]) -> bool:
        return {document.genre for document in documents} == set(SUBSETS)

    def counts(self, tally: Tally) -> Floats:
        """Each document's counts, in the columns of its own subset."""
        genres = np.array(tally.genres, dtype=object)[:, None]
        return np.hstack([tally.counts[:, :CONLL_WIDTH] * (genres == subset) for subset in SUBSETS])

    def figures(self, totals: Floats) -> dict[str, Floats]:
        subsets = np.split(totals, len(SUBSETS), axis=-1)
        f1 = dict(zip(SUBSETS, map(conll_f1, subsets), strict=True))
        f1["conll_f1"] = conll_f1(np.sum(subsets, axis=0))
        f1 |= {f"{kind}_gap": f1[f"{kind}_pro"] - f1[f"{kind}_anti"] for kind in TYPES}
        return {name: f1[name] for name in self.labels}

    def headlines(self, totals: Floats) -> dict[str, Floats]:
        headlines = super().headlines(totals).items()
        return {label: values for label, values in headlines if not label.endswith(SIDES[:2])}

    def scores(self, tally: Tally) -> dict[str, Any]:
        figures = Task.scores(self, tally)
        return tally.scores() | {kind: {side: figures[f"{kind}_{side}"] for side in SIDES} for kind in TYPES}

    def row(self, scores: Scores) -> dict[str, tuple[str, float | None]]:
        return {f"{k}_{side}": (f"{TYPES[k]} {side}", scores[k][side]) for k, side in product(TYPES, SIDES)}

    def show(self, scores: Scores, title: str) -> Iterator[Block]:
        rows = ((label, *map(scores[kind].get, SIDES)) for kind, label in TYPES.items())
        yield Table(title, ("CoNLL F1", "Pro-stereotypical", "Anti-stereotypical", "Gap"), rows)
