"""Scores a resolver on documents with gold clusters."""

from collections.abc import Sequence
from dataclasses import replace

from ..data.corpus import fingerprint
from ..document import Document, sort_clusters
from ..scoring.clusters import drop_singletons, score_documents
from ..scoring.headline import scores_of
from .result import Benchmark, Resolver, Result, resolve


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
    return Result(fingerprint(documents), scores_of(tally), (tally,), predictions, settings=settings)


def prepare_documents(
    documents: Sequence[Document], *, marks_singletons: bool, singletons: bool
) -> Benchmark:
    """Where the corpus marks no singletons, a predicted one could only be wrong, and is left out."""

    def benchmark(resolver: Resolver) -> Result:
        chains = resolver if marks_singletons else lambda batch: list(map(drop_singletons, resolver(batch)))
        return evaluate_documents(chains, documents, singletons=singletons)

    return benchmark
