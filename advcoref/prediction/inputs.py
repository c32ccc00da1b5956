"""Turns each form of text that `predict` takes into words with character offsets."""

from bisect import bisect_left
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
from ..text.spans import words_in
from ..text.tokens import RUN, Tokenized
from .markup import MARKUPS
from .prose import Prose, read_prose
from .rewriting import Characters
from .turns import BLANK_LINE, Dialogue, Spoken, join_chunks, join_turns, read_context

Words = Sequence[str] | Sequence[Sequence[str]]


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
        return words_in(self.offsets, start, end)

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
    if isinstance(source, Document):
        if not (context is chunks is None):
            raise AdvcorefError("A context and chunks go with raw text, and not with words or a Document.")
        return from_document(source, speakers, mentions)
    if isinstance(source, str):
        text, spoken = source, _speakers(source, speakers)
        parts, sections = _chunk_bounds(text, chunks), [(0, len(text))]
    elif not isinstance(source, Dialogue):
        raise AdvcorefError(
            f"A text is a string or a Document, not {quoted(source)}. Pass words as words=[...]."
        )
    elif speakers is chunks is None:
        text, spoken, parts = source.text, source.speakers, source.bounds
        sections = parts or [(0, len(text))]
    else:
        raise AdvcorefError("Turns have their own text and speakers. Give no speakers or chunks beside them.")
    shift = 0
    if context is not None:
        if mentions is not None:
            raise AdvcorefError("With `mentions` the model finds none in the context. Give one or the other.")
        earlier = read_context(context)
        shift = len(earlier.text) + len(BLANK_LINE)
        text = earlier.text + BLANK_LINE + text
        spoken = earlier.speakers + [(start + shift, end + shift, name) for start, end, name in spoken]
        parts = [(start + shift, end + shift) for start, end in parts]
        sections = earlier.bounds + [(start + shift, end + shift) for start, end in sections]
    tokens, prose = read_prose(text, language, markup, sections)
    spans = _rows(mentions, "mentions", ("start", "end"))
    if markup == "auto" and prose.locked and not all(words_in(tokens.offsets, *span) for span in spans):
        tokens, prose = read_prose(text, language, "none")  # the caller takes that markup for words
    is_named = speakers is not None or any(name is not None for _, _, name in spoken)
    is_dialogue = is_named or isinstance(source, Dialogue)
    document = _with_speakers(tokens, spoken) if is_dialogue else tokens.document
    fixed = None if mentions is None else _mention_words(tokens, text, spans)
    return LocatedText(text, _checked(document), tokens.offsets, prose, fixed, is_dialogue, shift, parts)


def checked_markup(markup: str) -> str:
    if markup not in MARKUPS:
        raise unknown("markup", str(markup), MARKUPS)
    return markup


def _speakers(text: str, speakers: Any) -> list[Spoken]:
    spoken = _rows(speakers, "speakers", ("start", "end", "name"))
    for start, end, _ in spoken:
        if not (0 <= start < end <= len(text) and RUN.search(text, start, end)):
            raise AdvcorefError(
                f"The speaker's ({start}, {end}) is no span of words in {len(text):,} characters."
            )
    return spoken


def _with_speakers(tokens: Tokenized, spoken: Iterable[Spoken]) -> Document:
    by_word = {word: name for start, end, name in spoken for word in words_in(tokens.offsets, start, end)}
    return replace(tokens.document, speakers=tuple(map(by_word.get, range(len(tokens.offsets)))))


def _mention_words(tokens: Tokenized, text: str, spans: Iterable[Characters]) -> dict[Span, Characters]:
    located: dict[Span, Characters] = {}
    for span in spans:
        if (other := located.setdefault(words_at(tokens, text, *span), span)) != span:
            raise AdvcorefError(f"The mentions {other} and {span} lie in the same words. Give one.")
    return located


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
    prose = Prose(text, offsets)
    return LocatedText(text, document, offsets, prose, fixed, speakers is not None, is_split=True)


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
