"""`nlp.add_pipe("advcoref")`, or with `config={"model": ...}` for another model than en-base.

spaCy imports this module whenever it makes any pipeline, so torch is imported only when a model is asked for.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, groupby
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span, SpanGroup, Token
from spacy.util import minibatch

from ..document import Document, sort_clusters

if TYPE_CHECKING:
    from ..model.coref import CorefModel

DEFAULT_MODEL = "en-base"
PREFIX = "coref_clusters_"  # as spaCy's own experimental resolver names its span groups
CLUSTER_KEY = re.compile(rf"{PREFIX}\d+")


class Cluster(SpanGroup):
    """Keeps to its characters when tokens are merged or split. A plain group keeps its old token indices."""

    def __getitem__(self, index: int) -> Span:
        stored = super().__getitem__(index)
        span = self.doc.char_span(stored.start_char, stored.end_char, stored.label, alignment_mode="expand")
        if span is None or (span.start, span.end) == (stored.start, stored.end):
            return stored
        self[index] = span  # type: ignore[index]
        return span

    def to_bytes(self) -> bytes:
        list(self)  # brings each span up to date
        return super().to_bytes()


class CorefComponent:
    """Fills `doc.spans["coref_clusters_1"]` and onwards. `doc._.resolved_text` follows from those."""

    def __init__(self, model: "CorefModel", threshold: float | None = None):
        self.model, self.threshold = model, threshold
        if not Doc.has_extension("resolved_text"):
            Doc.set_extension("resolved_text", getter=resolved_text)

    def __reduce__(self) -> tuple[type["CorefComponent"], tuple["CorefModel", float | None]]:
        return type(self), (self.model, self.threshold)  # a new process needs the extension too

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 64) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):  # type: ignore[no-untyped-call]
            tokens = [[token for token in doc if not token.is_space] for doc in batch]
            predictions = self.model.predict(map(_document, batch, tokens), threshold=self.threshold)
            for doc, words, prediction in zip(batch, tokens, predictions, strict=True):
                for key in [key for key in doc.spans if CLUSTER_KEY.fullmatch(key)]:
                    del doc.spans[key]
                for number, cluster in enumerate(prediction.document.clusters, 1):
                    spans = [Span(doc, words[start].i, words[end].i + 1) for start, end in cluster]
                    doc.spans[f"{PREFIX}{number}"] = Cluster(doc, name=f"{PREFIX}{number}", spans=spans)
                yield doc


@Language.factory("advcoref", default_config={"model": None, "threshold": None}, assigns=["doc.spans"])
def make_component(nlp: Language, name: str, model: str | None, threshold: float | None) -> CorefComponent:
    from ..model.placement import load_model

    return CorefComponent(load_model(model or DEFAULT_MODEL, cache_features=False), threshold)


def resolved_text(doc: Doc) -> str:
    """The text with each linked third-person pronoun replaced by what it refers to. English only."""
    from ..text.resolved import replace_pronouns

    words = [token for token in doc if not token.is_space]
    places = [word.i for word in words]
    groups = (group for key, group in doc.spans.items() if CLUSTER_KEY.fullmatch(key))
    spans = (
        [(bisect_left(places, own.start), bisect_left(places, own.end) - 1) for own in group]
        for group in groups
    )
    document = replace(_document(doc, words), clusters=sort_clusters(spans))
    return replace_pronouns(
        doc.text, document, [(word.idx, word.idx + len(word)) for word in words], doc.lang_
    )


def _document(doc: Doc, words: list[Token]) -> Document:
    """The pipeline's sentences, or rule-based ones if nothing before this component has set them."""
    if doc.has_annotation("SENT_START"):
        starts = [bool(token.is_sent_start) for token in doc]
    else:
        starts = Sentencizer().predict([doc])[0]
    numbers = list(accumulate(map(int, starts)))
    sentences = groupby(words, key=lambda word: numbers[word.i])
    return Document("text", tuple(tuple(word.text for word in sentence) for _, sentence in sentences))
