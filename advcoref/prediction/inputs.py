"""Turns each form of input that `predict` takes into words with character offsets."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from operator import index
from typing import Any

from ..core.document import Document, RawText, Span
from ..core.errors import AdvcorefError
from ..data.faults import quoted
from ..data.offsets import tokenize_within_limit, with_speakers, words_at
from ..data.validation import size_fault
from ..text.tokens import RUN

Text = str | Document
Words = Sequence[str] | Sequence[Sequence[str]]
Characters = tuple[int, int]  # as in `text[start:end]`

BETWEEN_TURNS = "\n\n"  # which also ends a sentence


@dataclass(frozen=True)
class LocatedText:
    text: str
    document: Document
    offsets: tuple[Characters, ...]
    given: Mapping[Span, Characters] | None = None  # the caller's mentions, if the model is to find none

    def characters(self, span: Span) -> Characters:
        return self.given[span] if self.given else (self.offsets[span.start][0], self.offsets[span.end][1])


class UnreadableText(AdvcorefError):
    """One text of a list is at fault, and `position` says which."""

    position = 0


def read_inputs(
    text: Text | Iterable[Text] | None, words: Words | None, speakers: Any, mentions: Any, language: str
) -> tuple[list[LocatedText], bool]:
    """The arguments of `CorefModel.predict` as a list, and whether they were given as one."""
    if (text is None) == (words is None):
        raise AdvcorefError("Give predict a text, a list of texts or words=[...], and only one of them.")
    source = text if words is None else split_document(words)
    if isinstance(source, Text | bytes) or not isinstance(source, Iterable):
        return [_read(source, language, speakers, mentions)], False
    texts, inputs = list(source), list[LocatedText]()
    speakers, mentions = _per_text(speakers, "speakers", texts), _per_text(mentions, "mentions", texts)
    for source, its_speakers, its_mentions in zip(texts, speakers, mentions, strict=True):
        try:
            inputs.append(_read(source, language, its_speakers, its_mentions))
        except AdvcorefError as error:
            fault = UnreadableText(f"At position {len(inputs)} of the texts: {error}")
            fault.position = len(inputs)
            raise fault from error
    return inputs, True


def join_turns(turns: Any) -> tuple[str, list[tuple[int, int, Any]]]:
    """A dialogue as one text, with a blank line between turns, and its speakers by character."""
    if isinstance(turns, str | Mapping) or not isinstance(turns, Iterable):
        raise AdvcorefError(f"Give turns as a list, not {quoted(turns)}.")
    texts, speakers, start = [], [], 0
    for turn in turns:
        pair = (turn.get("speaker"), turn.get("text")) if isinstance(turn, Mapping) else turn
        if not (isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[1], str)):
            raise AdvcorefError(f'Give each turn as {{"speaker": ..., "text": ...}}, not {quoted(turn)}.')
        if isinstance(turn, Mapping) and "speaker" not in turn:
            raise AdvcorefError(f"The turn {quoted(turn)} has no `speaker`. Write null for nobody.")
        speakers += [(start, start + len(pair[1]), pair[0])] * bool(RUN.search(pair[1]))
        texts.append(pair[1])
        start += len(pair[1]) + len(BETWEEN_TURNS)
    return BETWEEN_TURNS.join(texts), speakers


def checked_threshold(threshold: float) -> float:
    if not math.isfinite(threshold):
        raise AdvcorefError(f"The threshold must be a finite number, not {threshold}.")
    return threshold


def _per_text(values: Sequence[Any] | None, name: str, texts: Sequence[Text]) -> Sequence[Any]:
    if values is None:
        return [None] * len(texts)
    if len(values) != len(texts):
        raise AdvcorefError(f"Got {len(texts)} texts and {len(values)} lists of {name}. Give one a text.")
    return values


def _read(source: object, language: str, speakers: Any, mentions: Any) -> LocatedText:
    if isinstance(source, str):
        return from_text(source, language, speakers, mentions)
    if isinstance(source, Document):
        return from_document(source, speakers, mentions)
    raise AdvcorefError(f"A text is a string or a Document, not {quoted(source)}. Pass words as words=[...].")


def from_text(text: str, language: str, speakers: Any, mentions: Any) -> LocatedText:
    """`mentions` are (start, end) and `speakers` are (start, end, name), by character."""
    tokens = tokenize_within_limit(text, "text", language)
    document = replace(tokens.document, raw_source=RawText(text, tokens.offsets))
    if speakers is not None:
        document = with_speakers(document, speakers)
    given: dict[Span, Characters] = {}
    for start, end in _rows(mentions, "mentions", ("start", "end")):
        if (other := given.setdefault(words_at(tokens, text, start, end), (start, end))) != (start, end):
            raise AdvcorefError(f"The mentions {other} and {(start, end)} lie in the same words. Give one.")
    return LocatedText(text, _checked(document), tokens.offsets, None if mentions is None else given)


def from_document(document: Document, speakers: Any, mentions: Any) -> LocatedText:
    """`mentions` are (first word, last word), and `speakers` has a name for each word."""
    words = _checked(document).words
    if speakers is not None:
        document = replace(document, speakers=tuple(name for row in _sentences(speakers) for name in row))
    if document.speakers is not None and len(document.speakers) != len(words):
        raise AdvcorefError(f"Got {len(document.speakers)} speakers for {len(words)} words. Give one a word.")
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    spaced = tuple((start, start + len(word)) for start, word in zip(starts, words, strict=False))
    text, offsets = document.raw_text or (" ".join(words), spaced)
    given = {}
    for first, last in _rows(mentions, "mentions", ("first word", "last word")):
        if not 0 <= first <= last < len(words):
            raise AdvcorefError(
                f"({first}, {last}) is no span of {len(words)} words. Count from 0, and include the end."
            )
        given[Span(first, last)] = (offsets[first][0], offsets[last][1])
    return LocatedText(text, document, offsets, None if mentions is None else given)


def split_document(words: Words) -> Document:
    sentences = _sentences(words)
    if not all(isinstance(word, str) for sentence in sentences for word in sentence):
        raise AdvcorefError(f"Give words as strings, in one list or a list a sentence, not {quoted(words)}.")
    return Document("text", tuple(filter(None, sentences)))


def _sentences(values: Any) -> list[tuple[Any, ...]]:
    """Split per-word values by sentence. A flat list counts as one sentence."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise AdvcorefError(f"Expected a list with an item for each word, but got {quoted(values)}.")
    values = tuple(values)
    is_nested = all(isinstance(row, Iterable) and not isinstance(row, str | bytes) for row in values)
    # NumPy's strings become plain ones, which print and serialise as such.
    return [
        tuple(str(value) if isinstance(value, str) else value for value in row)
        for row in (values if is_nested else [values])
    ]


def _rows(rows: Any, name: str, columns: tuple[str, ...]) -> list[tuple[Any, ...]]:
    try:
        checked = [(index(start), index(end), *rest) for start, end, *rest in (() if rows is None else rows)]
        if all(len(row) == len(columns) for row in checked):
            return checked
    except (TypeError, ValueError):
        pass
    raise AdvcorefError(f"Give {name} as a list of ({', '.join(columns)}), not {quoted(rows)}.")


def _checked(document: Document) -> Document:
    if not all(isinstance(name, Hashable) for name in document.speakers or ()):
        raise AdvcorefError("Give each speaker as a name, or None.")
    if fault := size_fault(document.words):
        raise AdvcorefError(f"The text {fault}")
    return document
