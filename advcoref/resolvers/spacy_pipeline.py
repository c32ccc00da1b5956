"""A spaCy pipeline as a resolver. It gets our words and sentences, and must fill `doc.spans`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..core.document import Clusters, Document, sort_clusters
from ..core.errors import AdvcorefError
from ..data.faults import quoted

CLUSTER = re.compile(r"coref_clusters_\d+")  # as spaCy's own experimental resolver names its span groups


class SpacyPipeline:
    def __init__(self, name: str):
        import spacy

        try:
            self.pipeline = spacy.load(name)
        except Exception as error:  # its components can fail in any way
            raise AdvcorefError(f"spaCy could not load {name!r}: {error}") from error
        self.name, parts = name, map(self.pipeline.get_pipe_meta, self.pipeline.pipe_names)
        if not any("doc.spans" in part.assigns or "coref" in part.factory for part in parts):
            raise AdvcorefError(
                f"The pipeline {name} has no component that assigns doc.spans, so it finds no chains. "
                "For one that keeps them elsewhere, write a function and give file.py:function."
            )

    @property
    def identity(self) -> object:
        files = sorted(path for path in Path(self.pipeline.path or self.name).rglob("*") if path.is_file())
        return [self.pipeline.config.to_str(), *(path.stat().st_mtime_ns for path in files)]

    def __call__(self, documents: Sequence[Document]) -> list[Clusters]:
        from spacy.tokens import Doc

        docs = (
            Doc(
                self.pipeline.vocab,
                words=[word or "_" for word in document.words],
                sent_starts=[n == 0 for sentence in document.sentences for n in range(len(sentence))],
            )
            for document in documents
        )
        return list(map(_clusters, self.pipeline.pipe(docs), documents))


def _clusters(doc: Any, document: Document) -> Clusters:
    if len(doc) != len(document.words):
        raise AdvcorefError(
            f"The pipeline merged or split words of {quoted(document.doc_key)}. Leave that component out."
        )
    groups = (group for key, group in doc.spans.items() if CLUSTER.fullmatch(key))
    return sort_clusters([(span.start, span.end - 1) for span in group] for group in groups)
