"""spaCy's trained pipelines, which are optional, run over words that are already split."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from ..core.document import Document, Span
from .spans import sentences_holding

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

MODELS = {"en": "en_core_web_sm", "fr": "fr_core_news_sm"}
# The parser's memory grows with the batch, and larger ones are no faster on a CPU.
_BATCH_SIZE = 64


@cache
def load_pipeline(language: str) -> "Language | None":
    """The language's small pipeline, or None if it isn't installed. The caller says what it does instead."""
    if language not in MODELS:
        return None
    import spacy

    try:
        return spacy.load(MODELS[language])
    except OSError:
        return None


def install_hint(language: str) -> str:
    if language not in MODELS:
        return f"advcoref knows no spaCy pipeline for {language!r}."
    return f"Install it with: python -m spacy download {MODELS[language]}"


def pipeline_name(pipeline: "Language") -> str:
    return f"spaCy {pipeline.meta['lang']}_{pipeline.meta['name']} {pipeline.meta['version']}"


def to_doc(pipeline: "Language", sentences: Sequence[Sequence[str]]) -> "Doc":
    """A spaCy document with these very words and sentences."""
    from spacy.tokens import Doc

    words = [word or "_" for sentence in sentences for word in sentence]
    starts: list[Any] = [at == 0 for sentence in sentences for at in range(len(sentence))]
    return Doc(pipeline.vocab, words=words, sent_starts=starts)


def annotate(
    pipeline: "Language", sentences: Iterable[Sequence[str]], components: Collection[str]
) -> Iterator["Doc"]:
    """Run only `components` on each sentence, keeping its words and its being one sentence."""
    docs = (to_doc(pipeline, [words]) for words in sentences)
    unused = [name for name in pipeline.pipe_names if name not in components]
    return pipeline.pipe(docs, disable=unused, batch_size=_BATCH_SIZE)


def annotate_around(
    pipeline: "Language",
    documents: Sequence[Document],
    spans: Sequence[Iterable[Span]] | None,
    components: Collection[str],
) -> Iterator[tuple[int, int, "Doc"]]:
    """Annotate the sentences that hold `spans`, or all. Each comes after its document and its first word."""
    wanted = [
        (number, sentence)
        for number, document in enumerate(documents)
        for sentence in sentences_holding(document, None if spans is None else spans[number])
    ]
    sentences = (documents[number].words[start : end + 1] for number, (start, end) in wanted)
    for (number, (start, _)), doc in zip(wanted, annotate(pipeline, sentences, components), strict=True):
        yield number, start, doc
