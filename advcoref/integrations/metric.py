"""The cluster metrics as a module of Hugging Face `evaluate`.

    import evaluate
    from advcoref.integrations import metric

    evaluate.load(metric.__file__).compute(predictions=[[[[0, 1], [5, 5]]]], references=[[[[0, 1], [5, 5]]]])

`evaluate.load` copies this file out of the package, so its imports are absolute.
"""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate

from advcoref.core.document import Document, Span
from advcoref.core.errors import AdvcorefError
from advcoref.scoring.clusters import score_documents

ListedClusters = Sequence[Sequence[Sequence[int]]]

INPUTS = """
Args:
    predictions: for each document, its clusters: lists of [start, end] word indices, both included.
    references: the gold clusters, in the same form and order.
    singletons: False drops clusters of one mention from both sides.
Returns:
    Unrounded percentages: `precision`, `recall` and `f1` under each of `muc`, `bcubed`, `ceafm`, `ceafe`,
    `blanc`, `lea` and `mentions`; and `conll_f1`.
"""


class Coreference(evaluate.Metric):  # type: ignore[misc]
    def _info(self) -> evaluate.MetricInfo:
        clusters = datasets.List(datasets.List(datasets.List(datasets.Value("int64"))))
        return evaluate.MetricInfo(
            description="MUC, B3, CEAF, BLANC and CoNLL F1 as the reference scorer gives them, and LEA.",
            citation="",
            inputs_description=INPUTS,
            features=datasets.Features({"predictions": clusters, "references": clusters}),
        )

    def _compute(
        self,
        predictions: Sequence[ListedClusters],
        references: Sequence[ListedClusters],
        singletons: bool = True,
    ) -> dict[str, Any]:
        return score_documents(
            _documents(references), _documents(predictions), singletons=singletons
        ).scores()


def _documents(listed: Sequence[ListedClusters]) -> list[Document]:
    return [
        Document(f"document {number}", (), tuple(tuple(map(_span, cluster)) for cluster in clusters))
        for number, clusters in enumerate(listed)
    ]


def _span(mention: Sequence[int]) -> Span:
    if len(mention) != 2 or not 0 <= mention[0] <= mention[1]:
        raise AdvcorefError(f"{list(mention)} is not a mention. Give [start, end], with 0 <= start <= end.")
    return Span(*mention)
