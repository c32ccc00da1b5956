"""Scores a resolver on documents with gold clusters."""

from collections.abc import Sequence
from dataclasses import replace

from ..data.corpus import fingerprint
from ..document import Document, sort_clusters
from ..scoring.clusters import drop_singletons, score_documents
from .result import Resolver, Result, resolve


def evaluate_documents(
    resolver: Resolver, documents: Sequence[Document], *, singletons: bool = True
) -> Result:
    """With `singletons=False`, clusters of one mention are dropped from both sides."""
    predictions = [
        replace(document, clusters=sort_clusters(clusters), mention_labels=(), links=())
        for document, clusters in zip(documents, resolve(resolver, documents), strict=True)
    ]
    tally = score_documents(documents, predictions, singletons=singletons)
    settings = {} if singletons else {"singletons": False}
    return Result(
        "clusters", fingerprint(documents), tally.scores(), (tally,), predictions, settings=settings
    )


def without_singletons(resolver: Resolver) -> Resolver:
    """For a corpus that does not mark singletons, where a predicted one could only be wrong."""
    return lambda documents: [drop_singletons(clusters) for clusters in resolver(documents)]
