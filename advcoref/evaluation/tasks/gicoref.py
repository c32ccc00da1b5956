"""GICoref: LEA, as its authors report it, on the chains of people."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

from ...core.document import Clusters, Document
from ...core.tables import Block
from ...scoring.clusters import COLUMNS, Tally, conll_f1, metric_score
from ...scoring.ratios import Floats
from ..task import Scores
from .clusters import ClusterTask


class GicorefTask(ClusterTask):
    kind = "gicoref"
    title = "Trans and non-binary people"
    labels: ClassVar[Mapping[str, str]] = {"lea_f1": "LEA F1", **ClusterTask.labels}
    width = len(COLUMNS)
    legend = (
        "Only people are labelled, so predicted chains that share no mention with the key are dropped.",
    )

    def scored(self, gold: Document, predicted: Clusters) -> Clusters:
        labelled = set(gold.mentions)
        return tuple(cluster for cluster in predicted if not labelled.isdisjoint(cluster))

    def counts(self, tally: Tally) -> Floats:
        return tally.counts

    def figures(self, totals: Floats) -> dict[str, Floats]:
        return {"lea_f1": metric_score(totals, "lea").f1, "conll_f1": conll_f1(totals)}

    def show(self, scores: Scores, title: str) -> Iterator[Block]:
        yield from super().show(scores, title)
        yield from self.legend
