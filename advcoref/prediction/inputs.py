"""Turns each form of text that `predict` takes into words with character offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from operator import index, itemgetter
from typing import Any

from ..core.document import Document, Span
from ..core.errors import AdvcorefError, unknown
from ..data.faults import quoted
from ..data.offsets import words_at
from ..data.validation import size_fault
from ..text.tokens import RUN
from .markup import MARKUPS
from .prose import Prose, read_prose
from .rewriting import Characters

Words = Sequence[str] | Sequence[Sequence[str]]

BLANK_LINE = "\n\n"  # joins turns, chunks and context, and so ends their sentences
NOT_SPEAKERS = ("system", "developer", "tool", "function")  # roles whose "I" and "you" are neither party


@dataclass(frozen=True)
class Dialogue:
    """Turns as one text."""

    text: str
    speakers: list[tuple[int, int, Any]]  # each turn's characters and speaker


@dataclass(frozen=True)
class LocatedText:
    """A text and its words. With a context, both begin with that, and all offsets count it."""

    text: str
    document: Document
    offsets: tuple[Characters, ...]
    prose: Prose
    mentions: Mapping[Span, Characters] | None = None  # the caller's, if the model is to find none
    is_dialogue: bool = False  # the caller named the speakers, so "I" and "you" follow them
    start: int = 0  # the first character after the context
    parts: Sequence[Characters] = ()  # the turns or chunks
    fields: Mapping[str, Any] = field(default_factory=dict)  # the rest of its row or record
    is_split: bool = False  # it came as words, which may still have markup in them

    @property
    def for_network(self) -> Document:
        """`link` cleans a document unless its raw text shows that this was done already."""
        return replace(self.document, raw_source=None) if self.is_split else self.document

    @property
    def first_word(self) -> int:
        """The first word after the context."""
        return bisect_left(self.offsets, self.start, key=itemgetter(0))

    def words_in(self, start: int, end: int) -> range:
        return _words_in(self.offsets, start, end)

    def characters(self, span: Span) -> Characters:
        if self.mentions:
            return self.mentions[span]
        return self.offsets[span.start][0], self.offsets[span.end][1]


def choose_source(text: Any, words: Words | None, turns: Any, chunks: Any) -> tuple[Any, Any]:
    """The text or texts that `predict`'s arguments hold, and their chunks."""
    if text is words is turns is None and chunks is not None:
        return join_chunks(chunks)
    if sum(source is not None for source in (text, words, turns)) != 1:
        raise AdvcorefError(
            "Give predict a text, a list of texts, words=[...] or turns=[...], and only one of them."
        )
    if turns is not None:
        return join_turns(turns), chunks
    return text if words is None else split_document(words), chunks


def locate(
    source: object,
    language: str,
    speakers: Any = None,
    mentions: Any = None,
    context: Any = None,
    chunks: Any = None,
    markup: str = "auto",
) -> LocatedText:
    """Find the words of one text: a string, a Dialogue or a Document. `predict` describes the rest."""
    if isinstance(source, LocatedText):
        return source
    if isinstance(source, Dialogue):
        if not (speakers is chunks is None):
            raise AdvcorefError(
                "Turns have their own text and speakers. Give no speakers or chunks beside them."
            )
        return _from_text(source, language, None, mentions, context, None, markup)
    if isinstance(source, str):
        return _from_text(source, language, speakers, mentions, context, chunks, markup)
    if not isinstance(source, Document):
        raise AdvcorefError(
            f"A text is a string or a Document, not {quoted(source)}. Pass words as words=[...]."
        )
    if not (context is chunks is None):
        raise AdvcorefError("A context and chunks go with raw text, and not with words or a Document.")
    return from_document(source, speakers, mentions)


def checked_markup(markup: str) -> str:
    if markup not in MARKUPS:
        raise unknown("markup", str(markup), MARKUPS)
    return markup


def is_chat(value: object) -> bool:
    """Whether it is a list of messages, as chat APIs have them."""
    first = value[0] if isinstance(value, list | tuple) and value else None
    return isinstance(first, Mapping) and {"role", "content"} <= first.keys()


def join_turns(turns: Any) -> Dialogue:
    """Each turn is (speaker, text), {"speaker": ..., "text": ...} or {"role": ..., "content": ...}."""
    if isinstance(turns, str | Mapping) or not isinstance(turns, Iterable):
        raise AdvcorefError(f"Give turns as a list, not {quoted(turns)}.")
    pairs = list(map(_speaker_and_text, turns))
    text, bounds = join_chunks([text for _, text in pairs])
    return Dialogue(text, [(*turn, speaker) for turn, (speaker, _) in zip(bounds, pairs, strict=True)])


def join_chunks(chunks: Any) -> tuple[str, list[Characters]]:
    """Strings as one text, and where each lies in it."""
    if not (isinstance(chunks, list | tuple) and all(isinstance(chunk, str) for chunk in chunks)):
        raise AdvcorefError(f"Without a text, give chunks as a list of strings, not {quoted(chunks)}.")
    starts = accumulate((len(chunk) + len(BLANK_LINE) for chunk in chunks), initial=0)
    return BLANK_LINE.join(chunks), [(at, at + len(chunk)) for at, chunk in zip(starts, chunks, strict=False)]


def _speaker_and_text(turn: Any) -> tuple[Any, str]:
    pair = turn
    if isinstance(turn, Mapping) and "speaker" in turn:
        pair = turn["speaker"], turn.get("text")
    elif isinstance(turn, Mapping) and ("content" in turn or "tool_calls" in turn) and "role" in turn:
        role, content = str(turn["role"]), turn.get("content")
        if isinstance(content, list):  # of text, images and so on
            texts = (part.get("text") if isinstance(part, Mapping) else part for part in content)
            content = BLANK_LINE.join(text for text in texts if isinstance(text, str))
        speaker = None if role in NOT_SPEAKERS else turn.get("name") or role[:1].upper() + role[1:]
        pair = speaker, "" if content is None else content
    if not (isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[1], str)):
        raise AdvcorefError(
            'Give each turn as {"speaker": ..., "text": ...}, with null for nobody, or as '
            f'{{"role": ..., "content": ...}}, not {quoted(turn)}.'
        )
    return pair[0], pair[1]


def _from_text(
    source: str | Dialogue,
    language: str,
    speakers: Any,
    mentions: Any,
    context: Any,
    chunks: Any,
    markup: str,
) -> LocatedText:
    text, turns = (source.text, source.speakers) if isinstance(source, Dialogue) else (source, None)
    spoken = turns or _rows(speakers, "speakers", ("start", "end", "name"))
    for start, end, _ in spoken if turns is None else ():
        if not (0 <= start < end <= len(text) and RUN.search(text, start, end)):
            raise AdvcorefError(
                f"The speaker's ({start}, {end}) is no span of words in {len(text):,} characters."
            )
    parts = _chunk_bounds(text, chunks) if turns is None else [turn[:2] for turn in turns]
    sections, shift = parts if turns else [(0, len(text))], 0
    if context is not None:
        if mentions is not None:
            raise AdvcorefError("With `mentions` the model finds none in the context. Give one or the other.")
        earlier = _read_context(context)
        shift = len(earlier.text) + len(BLANK_LINE)
        text = earlier.text + BLANK_LINE + text
        spoken = earlier.speakers + [(start + shift, end + shift, name) for start, end, name in spoken]
        parts = [(start + shift, end + shift) for start, end in parts]
        sections = [turn[:2] for turn in earlier.speakers] + [(a + shift, b + shift) for a, b in sections]
    tokens, prose = read_prose(text, language, markup, sections)
    spans = _rows(mentions, "mentions", ("start", "end"))
    if markup == "auto" and prose.locked and not all(_words_in(tokens.offsets, *span) for span in spans):
        tokens, prose = read_prose(text, language, "none")  # the caller takes that markup for words
    document = tokens.document
    is_dialogue = not (turns is speakers is None) or any(name is not None for _, _, name in spoken)
    if is_dialogue:
        by_word = [None] * len(tokens.offsets)
        for start, end, name in spoken:
            words = _words_in(tokens.offsets, start, end)
            by_word[words.start : words.stop] = [name] * len(words)
        document = replace(document, speakers=tuple(by_word))
    located: dict[Span, Characters] = {}
    for start, end in spans:
        if (other := located.setdefault(words_at(tokens, text, start, end), (start, end))) != (start, end):
            raise AdvcorefError(f"The mentions {other} and {(start, end)} lie in the same words. Give one.")
    fixed = None if mentions is None else located
    return LocatedText(text, _checked(document), tokens.offsets, prose, fixed, is_dialogue, shift, parts)


def _words_in(offsets: Sequence[Characters], start: int, end: int) -> range:
    """The words that the characters touch."""
    first = bisect_right(offsets, start, key=itemgetter(1))
    return range(first, max(first, bisect_left(offsets, end, key=itemgetter(0))))


def _read_context(context: Any) -> Dialogue:
    """A context is a string, a list of them, or turns."""
    pieces = [context] if isinstance(context, str) else context
    if not isinstance(pieces, list | tuple):
        raise AdvcorefError(
            f"Give the context as a string, or a list of strings or turns, not {quoted(context)}."
        )
    return join_turns([(None, piece) if isinstance(piece, str) else piece for piece in pieces])


def _chunk_bounds(text: str, chunks: Any) -> list[Characters]:
    """`chunks` are (start, end), or the strings themselves in text order. They may overlap."""
    if not (isinstance(chunks, list | tuple) and all(isinstance(chunk, str) for chunk in chunks)):
        bounds = [(start, end) for start, end in _rows(chunks, "chunks", ("start", "end"))]
        for start, end in bounds:
            if not 0 <= start <= end <= len(text):
                raise AdvcorefError(f"The chunk ({start}, {end}) is no span of {len(text):,} characters.")
        return bounds
    bounds, start, end = [], -1, 0
    for chunk in chunks:
        # It follows the last chunk with only spaces between, or else overlaps it, or else lies further on.
        following = RUN.search(text, end)
        latest = following.start() if following else len(text)
        at = text.find(chunk, end, latest + len(chunk))
        at = at if at >= 0 else text.find(chunk, max(start + 1, end - len(chunk)))
        if at < 0:
            raise AdvcorefError(f"The chunk {quoted(chunk)} is not in the text after the chunk before it.")
        bounds.append((start := at, end := at + len(chunk)))
    return bounds


def from_document(document: Document, speakers: Any = None, mentions: Any = None) -> LocatedText:
    """`mentions` are (first word, last word), and `speakers` has a name for each word."""
    words = _checked(document).words
    if speakers is not None:
        document = replace(document, speakers=tuple(name for row in _sentences(speakers) for name in row))
    if document.speakers is not None and len(document.speakers) != len(words):
        raise AdvcorefError(f"Got {len(document.speakers)} speakers for {len(words)} words. Give one a word.")
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    spaced = tuple((start, start + len(word)) for start, word in zip(starts, words, strict=False))
    text, offsets = document.raw_text or (" ".join(words), spaced)
    located = {}
    for first, last in _rows(mentions, "mentions", ("first word", "last word")):
        if not 0 <= first <= last < len(words):
            raise AdvcorefError(
                f"({first}, {last}) is no span of {len(words)} words. Count from 0, and include the end."
            )
        located[Span(first, last)] = (offsets[first][0], offsets[last][1])
    fixed = None if mentions is None else located
    return LocatedText(
        text, document, offsets, Prose(text, offsets), fixed, speakers is not None, is_split=True
    )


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
