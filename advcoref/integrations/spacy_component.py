"""`nlp.add_pipe("advcoref")`, or with `config={"model": ...}` for another model than en-base.

spaCy imports this module whenever it makes any pipeline, so torch is imported only when a model is asked for.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, groupby
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import minibatch

from ..core.document import Document, RawText, sort_clusters
from ..core.document import Span as WordSpan

if TYPE_CHECKING:
    from ..model.coref import CorefModel
    from ..prediction.inputs import LocatedText
    from ..prediction.resolved import ResolvedText

DEFAULT_MODEL = "en-base"
PREFIX = "coref_clusters_"  # as spaCy's own experimental resolver names its span groups
CLUSTER_KEY = re.compile(rf"{PREFIX}\d+")
# Marks a text's start in `user_data`. `Doc.from_docs` shifts keys of the form ("._.", name, start, end).
TEXT_START = ("._.", "advcoref_text_start")
CONFIDENCE = ("._.", "advcoref_confidence")  # likewise, a mention's two probabilities


class ChainGroup(SpanGroup):
    """A span group whose spans follow their characters when tokens are merged or split."""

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
        if not Span.has_extension("entity_probability"):
            Span.set_extension("entity_probability", getter=entity_probability)

    def __reduce__(self) -> tuple[type["CorefComponent"], tuple["CorefModel", float | None]]:
        return type(self), (self.model, self.threshold)  # a new process needs the extension too

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 64) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):  # type: ignore[no-untyped-call]
            texts = [_locate(doc, self.model.config.language) for doc in batch]
            for doc, prediction in zip(
                batch, self.model.predict(texts, threshold=self.threshold), strict=True
            ):
                for key in _marks(doc, CONFIDENCE):
                    del doc.user_data[key]
                chains: list[list[Span]] = [[] for _ in prediction.clusters]
                for chain, cluster in zip(chains, prediction.clusters, strict=True):
                    for mention in cluster:
                        chain.append(
                            span := doc.char_span(mention.start, mention.end, alignment_mode="expand")
                        )
                        doc.user_data[_confidence_key(span)] = tuple(
                            prediction.reading.confidences[mention.words]
                        )
                _store(doc, chains)
                yield doc


@Language.factory("advcoref", default_config={"model": None, "threshold": None}, assigns=["doc.spans"])
def make_component(nlp: Language, name: str, model: str | None, threshold: float | None) -> CorefComponent:
    from ..model.placement import load_model

    return CorefComponent(load_model(model or DEFAULT_MODEL, cache_features=False), threshold)


def separate_chains(doc: Doc) -> Doc:
    """Give each chain of a `Doc.from_docs` a span group of its own again, in place.

    Args:
        doc: joined from documents that this component has read. spaCy merged their groups by name.

    Returns:
        The same `doc`.
    """
    _store(doc, _chains(doc))
    return doc


def _chains(doc: Doc) -> list[list[Span]]:
    """The span groups, each cut where one of the texts that `doc` was joined from begins."""
    starts = sorted(key[2] for key in _marks(doc, TEXT_START))
    chains: dict[tuple[int, str], list[Span]] = {}
    for key in filter(CLUSTER_KEY.fullmatch, doc.spans):
        for span in doc.spans[key]:
            chains.setdefault((bisect_right(starts, span.start_char), key), []).append(span)
    return sorted(chains.values(), key=lambda chain: chain[0].start)


def _store(doc: Doc, chains: list[list[Span]]) -> None:
    """Make `chains` the span groups of `doc`, which then counts as one text."""
    for key in list(filter(CLUSTER_KEY.fullmatch, doc.spans)):
        del doc.spans[key]
    for number, chain in enumerate(chains, 1):
        doc.spans[f"{PREFIX}{number}"] = ChainGroup(doc, name=f"{PREFIX}{number}", spans=chain)
    for mark in _marks(doc, TEXT_START):
        del doc.user_data[mark]
    first_mark: Any = (*TEXT_START, 0, None)  # spaCy's annotations allow only strings as keys
    doc.user_data[first_mark] = True


def _marks(doc: Doc, prefix: tuple[str, str]) -> list[Any]:
    keys: Iterable[object] = doc.user_data
    return [key for key in keys if isinstance(key, tuple) and key[:2] == prefix]


def _confidence_key(span: Span) -> Any:
    return (*CONFIDENCE, span.start_char, span.end_char)


def entity_probability(span: Span) -> float | None:
    """The probability that a mention belongs to its entity. None for a span that is no mention."""
    stored = span.doc.user_data.get(_confidence_key(span)) if span else None
    return float(stored[0]) if stored else None


def resolved_text(doc: Doc) -> str:
    return resolved(doc).text


def resolved(doc: Doc, **options: Any) -> "ResolvedText":
    """Replace pronouns by what they refer to, as `Prediction.resolved` does.

    Args:
        doc: has the span groups. A mention with no stored probability, such as your own, counts as sure.
        options: those of `Prediction.resolved`.

    Returns:
        The new `text`, and the `edits` that made it.
    """
    from ..prediction.choosing import Options, Reading
    from ..prediction.confidence import Confidence
    from ..prediction.resolved import resolve_text

    located, clusters, confidences = _locate(doc, doc.lang_), [], dict[WordSpan, Confidence]()
    for chain in _chains(doc):
        touched = ((span, located.words_in(span.start_char, span.end_char)) for span in chain)
        mentions = {WordSpan(words[0], words[-1]): _confidence_key(span) for span, words in touched if words}
        confidences |= {mention: Confidence(*doc.user_data.get(key, ())) for mention, key in mentions.items()}
        clusters.append(list(mentions))
    document = replace(located.document, clusters=sort_clusters(clusters))
    return resolve_text(Reading(located, document, confidences, doc.lang_), Options(**options))


def _locate(doc: Doc, language: str) -> "LocatedText":
    """The pipeline's tokens and sentences, unless they have markup or broken words in them."""
    from ..prediction.inputs import from_document, locate
    from ..prediction.prose import is_plain

    if not is_plain(text := doc.text):
        return locate(text, language)
    if doc.has_annotation("SENT_START"):
        starts = [bool(token.is_sent_start) for token in doc]
    else:
        starts = Sentencizer().predict([doc])[0]
    numbers, words = list(accumulate(map(int, starts))), [token for token in doc if not token.is_space]
    sentences = (
        tuple(word.text for word in run) for _, run in groupby(words, key=lambda word: numbers[word.i])
    )
    raw = RawText(text, tuple((word.idx, word.idx + len(word)) for word in words))
    return from_document(Document("text", tuple(sentences), raw_source=raw))
