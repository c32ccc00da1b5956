"""The forms of input that `predict` takes, brought to one: words that know their characters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice
from operator import index
from typing import Any

from ..data import limits
from ..data.faults import quoted
from ..data.validation import size_fault
from ..document import Document, Span
from ..errors import AdvcorefError
from ..text.tokens import RUN, Tokenized, tokenize

Words = Sequence[str] | Sequence[Sequence[str]]
Characters = tuple[int, int]  # as in `text[start:end]`


@dataclass(frozen=True)
class Passage:
    text: str
    document: Document
    offsets: tuple[Characters, ...]
    given: Mapping[Span, Characters] | None = None  # the caller's mentions, if the model is to find none

    def characters(self, span: Span) -> Characters:
        return self.given[span] if self.given else (self.offsets[span.start][0], self.offsets[span.end][1])


def from_text(text: str, language: str, speakers: Any, mentions: Any) -> Passage:
    """`mentions` are (start, end) and `speakers` are (start, end, name), by character."""
    if next(islice(RUN.finditer(text), limits.DOCUMENT_WORDS, None), None):  # tokenising it takes minutes
        raise AdvcorefError(f"The text has over {limits.DOCUMENT_WORDS:,} words, the limit. Split it.")
    tokens = tokenize(text, language=language)
    document = tokens.document
    if speakers is not None:
        by_word: list[str | None] = [None] * len(document.words)
        for start, end, name in _rows(speakers, "speakers", ("start", "end", "name")):
            first, last = _words_at(tokens, text, start, end)
            by_word[first : last + 1] = [name] * (last + 1 - first)
        document = replace(document, speakers=tuple(by_word))
    given: dict[Span, Characters] = {}
    for start, end in _rows(mentions, "mentions", ("start", "end")):
        if (other := given.setdefault(_words_at(tokens, text, start, end), (start, end))) != (start, end):
            raise AdvcorefError(f"The mentions {other} and {(start, end)} lie in the same words. Give one.")
    return Passage(text, _within_limits(document), tokens.offsets, None if mentions is None else given)


def from_document(document: Document, speakers: Any, mentions: Any) -> Passage:
    """`mentions` are (first word, last word), and `speakers` has a name for each word."""
    words = _within_limits(document).words
    if speakers is not None:
        document = replace(document, speakers=tuple(name for row in _sentences(speakers) for name in row))
    if document.speakers is not None and len(document.speakers) != len(words):
        raise AdvcorefError(f"Got {len(document.speakers)} speakers for {len(words)} words. Give one a word.")
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    offsets = tuple((start, start + len(word)) for start, word in zip(starts, words, strict=False))
    given = {}
    for first, last in _rows(mentions, "mentions", ("first word", "last word")):
        if not 0 <= first <= last < len(words):
            raise AdvcorefError(
                f"({first}, {last}) is no span of {len(words)} words. Count from 0, and include the end."
            )
        given[Span(first, last)] = (offsets[first][0], offsets[last][1])
    return Passage(" ".join(words), document, offsets, None if mentions is None else given)


def split_document(words: Words) -> Document:
    sentences = _sentences(words)
    if not all(isinstance(word, str) for sentence in sentences for word in sentence):
        raise AdvcorefError(f"Give words as strings, in one list or a list a sentence, not {quoted(words)}.")
    return Document("text", tuple(filter(None, sentences)))


def _sentences(values: Any) -> list[tuple[Any, ...]]:
    """A flat list is one sentence."""
    if isinstance(values, str):
        raise AdvcorefError(f"Expected a list with an item for each word, but got {quoted(values)}.")
    values = tuple(values)
    return list(map(tuple, values)) if all(isinstance(row, list | tuple) for row in values) else [values]


def _rows(rows: Any, name: str, columns: tuple[str, ...]) -> list[tuple[Any, ...]]:
    try:
        checked = [(index(start), index(end), *rest) for start, end, *rest in (() if rows is None else rows)]
        if all(len(row) == len(columns) for row in checked):
            return checked
    except (TypeError, ValueError):
        pass
    raise AdvcorefError(f"Give {name} as a list of ({', '.join(columns)}), not {quoted(rows)}.")


def _words_at(tokens: Tokenized, text: str, start: int, end: int) -> Span:
    if not 0 <= start < end <= len(text):
        raise AdvcorefError(f"({start}, {end}) is no span of a text of {len(text):,} characters.")
    return tokens.span_at(start, end)


def _within_limits(document: Document) -> Document:
    if fault := size_fault(document.words):
        raise AdvcorefError(f"The text {fault}")
    return document
