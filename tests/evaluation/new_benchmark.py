"""A whole benchmark in one file: is each chain's second mention linked? It has its own data and measure."""

from dataclasses import dataclass, field, replace

import numpy as np

from advcoref.data.corpora.starter import STARTER
from advcoref.data.corpus import fingerprint
from advcoref.evaluation import task


@dataclass
class Outcomes:
    rows: list  # for each document: the links found, and all its links
    problems: dict = field(default_factory=dict)

    def to_json(self):
        return {"rows": self.rows}


class FirstLinks(task.Task):
    kind, title, width = "first-links", "Opening links", 2
    labels = {"found": "Share found"}  # noqa: RUF012
    corpora = {"first-links": replace(STARTER, summary="First links", kind=kind)}  # noqa: RUF012

    def prepare(self, request):
        documents = request.documents

        def score(predicted):
            rows = [
                [
                    sum(any(gold[1] in cluster for cluster in found) for gold in key.clusters),
                    len(key.clusters),
                ]
                for key, found in zip(documents, predicted, strict=True)
            ]
            return Outcomes(rows), None

        return task.TestSet(self, fingerprint(documents), documents, score)

    def read_tally(self, stored):
        return Outcomes(stored["rows"])

    def counts(self, tally):
        return np.array(tally.rows, dtype=float)

    def figures(self, totals):
        return {"found": 100 * totals[..., 0] / totals[..., 1]}
