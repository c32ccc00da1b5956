"""Turns each form of input that `predict` takes into words with character offsets."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from itertools import accumulate, repeat
from operator import index
from typing import Any

from ..core.document import Document, RawText, Span
from ..core.errors import AdvcorefError
from ..data.faults import quoted
from ..data.offsets import tokenize_within_limit, with_speakers, words_at
from ..data.validation import size_fault
from ..text.tokens import RUN

Words = Sequence[str] | Sequence[Sequence[str]]
Characters = tuple[int, int]  # as in `text[start:end]`

BETWEEN_TURNS = "\n\n"  # which also ends a sentence


@dataclass(frozen=True)
class LocatedText:
    text: str
    document: Document
    offsets: tuple[Characters, ...]
    given: Mapping[Span, Characters] | None = None  # the caller's mentions, if the model is to find none
    is_dialogue: bool = False  # the caller named the speakers, so "I" and "you" follow them

    def characters(self, span: Span) -> Characters:
        return self.given[span] if self.given else (self.offsets[span.start][0], self.offsets[span.end][1])


Text = str | Document | LocatedText


def choose_source(text: Any, words: Words | None, turns: Any, speakers: Any) -> tuple[Any, Any]:
    """The text or texts that `predict`'s arguments give, and their speakers."""
    if turns is not None:
        if not (text is words is speakers is None):
            raise AdvcorefError("Turns have their own text and speakers. Give no others beside them.")
        return join_turns(turns)
    if (text is None) == (words is None):
        raise AdvcorefError("Give predict a text, a list of texts or words=[...], and only one of them.")
    return text if words is None else split_document(words), speakers


def is_many(source: object) -> bool:
    return isinstance(source, Iterable) and not isinstance(source, str | bytes)


def locate_all(texts: Iterable[Text], language: str, speakers: Any, mentions: Any) -> Iterator[LocatedText]:
    """`speakers` and `mentions` have an item for each text. All three are read lazily."""
    per_text = (_per_text(speakers, "speakers", texts), _per_text(mentions, "mentions", texts))
    for position, source in enumerate(texts):
        try:
            located = locate(source, language, *map(next, per_text))
        except AdvcorefError as error:
            raise AdvcorefError(f"At position {position} of the texts: {error}") from error
        yield located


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


def _per_text(values: Iterable[Any] | None, name: str, texts: Iterable[Text]) -> Iterator[Any]:
    if isinstance(values, Sized) and isinstance(texts, Sized) and len(values) != len(texts):
        raise AdvcorefError(f"Got {len(texts)} texts and {len(values)} lists of {name}. Give one a text.")
    yield from repeat(None) if values is None else values
    raise AdvcorefError(f"The lists of {name} have run out. Give one a text.")


def locate(source: object, language: str, speakers: Any = None, mentions: Any = None) -> LocatedText:
    if isinstance(source, LocatedText):
        return source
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
    return LocatedText(
        text, _checked(document), tokens.offsets, None if mentions is None else given, speakers is not None
    )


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
    return LocatedText(text, document, offsets, None if mentions is None else given, speakers is not None)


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
