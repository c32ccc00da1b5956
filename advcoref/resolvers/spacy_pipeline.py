"""A spaCy pipeline as a resolver. It gets our words and sentences, and must fill `doc.spans`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.document import Clusters, Document, sort_clusters
from ..core.errors import AdvcorefError
from ..data.faults import quoted
from ..text.pipelines import to_doc
from .contract import ResolverPlugin

CLUSTER = re.compile(r"coref_clusters_\d+")  # as spaCy's experimental resolver names its span groups


@dataclass(frozen=True)
class Spacy(ResolverPlugin):
    """A spaCy pipeline that puts its chains in doc.spans."""

    pipeline: str
    free_text = ("pipeline",)

    def load(self) -> "_Loaded":
        pipeline = load_pipeline(self.pipeline)
        parts = map(pipeline.get_pipe_meta, pipeline.pipe_names)
        if not any("doc.spans" in part.assigns or "coref" in part.factory for part in parts):
            raise AdvcorefError(
                f"{self.pipeline} has no component that assigns doc.spans, so it finds no chains. "
                "For one that keeps them elsewhere, write a function and give file.py:function."
            )
        return _Loaded(pipeline)


class _Loaded:
    def __init__(self, pipeline: Any):
        self.pipeline = pipeline
        files = sorted(filter(Path.is_file, Path(pipeline.path).rglob("*"))) if pipeline.path else []
        self.identity = [pipeline.config.to_str(), *(path.stat().st_mtime_ns for path in files)]

    def __call__(self, documents: Sequence[Document]) -> list[Clusters]:
        docs = self.pipeline.pipe(to_doc(self.pipeline, document.sentences) for document in documents)
        return list(map(_clusters, docs, documents))


def load_pipeline(name: str, exclude: Sequence[str] = ()) -> Any:
    import spacy

    try:
        return spacy.load(name, exclude=exclude)
    except Exception as error:  # its components can fail in any way
        advice = "A published pipeline is installed with `python -m spacy download NAME`."
        raise AdvcorefError(f"spaCy could not load {name!r}: {error} {advice}") from error


def _clusters(doc: Any, document: Document) -> Clusters:
    if len(doc) != len(document.words):
        raise AdvcorefError(
            f"The pipeline merged or split words of {quoted(document.doc_key)}. Leave that component out."
        )
    groups = (group for key, group in doc.spans.items() if CLUSTER.fullmatch(key))
    return sort_clusters([(span.start, span.end - 1) for span in group] for group in groups)
