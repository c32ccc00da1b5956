"""Scores the model during training, with each process taking its share of the documents."""

from collections.abc import Sequence
from typing import Any

from accelerate import Accelerator
from accelerate.utils import gather_object

from ..core.document import Document
from ..model.coref import CorefModel
from ..prediction.links import Link
from ..scoring.clusters import conll_f1, count_clusters

THRESHOLDS = sorted((n / 2 for n in range(-8, 5)), key=abs)  # a tie goes to the one nearest zero


def link_everywhere(
    model: CorefModel, documents: Sequence[Document], accelerator: Accelerator
) -> list[list[Link]]:
    """Every process gets every document's links. A prepared loader would repeat some, so this slices."""
    share = range(len(documents))[accelerator.process_index :: accelerator.num_processes]
    linked = dict(gather_object(list(zip(share, model.link([documents[n] for n in share]), strict=True))))
    return [linked[n] for n in range(len(documents))]


def validate(
    model: CorefModel, dev: Sequence[Document], accelerator: Accelerator, *, tune_threshold: bool
) -> dict[str, Any]:
    links = link_everywhere(model, dev, accelerator)
    gold = [document.clusters for document in dev]

    def f1(threshold: float) -> float:
        predicted = [model.decode(document_links, threshold) for document_links in links]
        return float(conll_f1(count_clusters(gold, predicted, singletons=True).sum(0)))

    scores = {threshold: f1(threshold) for threshold in (THRESHOLDS if tune_threshold else [0.0])}
    best = max(scores, key=scores.__getitem__)
    return {"dev_f1": scores[best], "threshold": best, "dev_f1_untuned": scores[0]}
