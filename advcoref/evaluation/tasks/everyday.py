"""Everyday: the share of short texts in which every marked link is made, and no wrong one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ...core.document import Clusters, Document, Span
from ...core.edits import with_prediction
from ...data.corpora.everyday import CAPABILITIES, cores
from ...data.corpus import fingerprint
from ...data.formats import write_documents
from ...scoring.ratios import Floats, percent
from ...text.languages import english
from ..task import Request, TestSet
from .counted import CountedTask, CountTally

_TRAILING = english.POSSESSIVE_MARKS | {",", "."}  # schemes differ on whether a mention includes these


class EverydayTask(CountedTask):
    kind = "everyday"
    title = "Everyday texts"
    labels: ClassVar[Mapping[str, str]] = {"accuracy": "Accuracy", **CAPABILITIES}
    width = 2 * len(CAPABILITIES)  # for each capability the texts that are right, and then for each all texts
    unit = "texts"
    legend = (
        "The texts are model-written. One is right if the marked mentions of each person or thing are in one "
        "chain, and no chain joins two of them. A span may include or omit a title, an apposition or dates.",
    )

    def prepare(self, request: Request) -> TestSet:
        documents = request.documents
        tested = np.array(
            [[document.genre == name for name in CAPABILITIES] for document in documents], float
        )

        def score(predicted: Sequence[Clusters]) -> tuple[CountTally, list[Document]]:
            right = np.array([is_right(*pair) for pair in zip(documents, predicted, strict=True)])
            answered = list(map(with_prediction, documents, predicted))
            return CountTally(np.hstack([tested * right[:, None], tested])), answered

        return TestSet(self, fingerprint(documents), documents, score)

    def figures(self, totals: Floats) -> dict[str, Floats]:
        right, texts = np.split(totals, 2, axis=-1)
        shares = dict(zip(CAPABILITIES, np.moveaxis(percent(right, texts), -1, 0), strict=True))
        return {"accuracy": percent(right.sum(axis=-1), texts.sum(axis=-1)), **shares}

    def write_predictions(self, predictions: Any, out: Path) -> None:
        write_documents(predictions, out)


def is_right(gold: Document, predicted: Clusters) -> bool:
    """Whether each gold chain lies within one predicted chain, and no predicted chain touches two."""
    required = cores(gold)

    def stands_for(span: Span, mention: Span) -> bool:
        last = mention.end + ("".join(gold.words[mention.end + 1 : mention.end + 2]).lower() in _TRAILING)
        return (
            mention.start <= span[0] <= required[mention].start and required[mention].end <= span[1] <= last
        )

    chains = [
        {mention for mention in required if any(stands_for(span, mention) for span in cluster)}
        for cluster in predicted
    ]
    wanted = list(map(set, gold.clusters))
    is_complete = all(len(chain) == 1 or chain in chains for chain in wanted)
    return is_complete and all(any(chain <= gold_chain for gold_chain in wanted) for chain in chains)
