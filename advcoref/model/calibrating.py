"""Pairs a model's links with gold chains, to fit its calibration or to measure it."""

from collections.abc import Sequence

from ..core.document import Document
from ..core.edits import unlabelled
from ..core.errors import AdvcorefError
from ..data.corpora.entry import Entry
from ..data.corpus import Corpus
from ..prediction.calibration import LinkedDocument
from ..prediction.links import Link
from .coref import CorefModel


def link_split(model: CorefModel, corpus: Corpus, split: str) -> list[LinkedDocument]:
    if corpus.kind != Entry.kind:
        raise AdvcorefError(
            f"{corpus.name} is a challenge set. Calibration needs whole documents with chains."
        )
    documents = corpus.documents(split)
    return with_links(model, corpus, documents, model.link(list(map(unlabelled, documents))))


def with_links(
    model: CorefModel, corpus: Corpus, documents: Sequence[Document], links: Sequence[list[Link]]
) -> list[LinkedDocument]:
    language, singletons = model.config.language, corpus.first.singletons
    return [
        LinkedDocument(document, linked, model.decode(linked), language, singletons)
        for document, linked in zip(documents, links, strict=True)
    ]
