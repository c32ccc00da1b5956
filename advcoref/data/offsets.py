"""Documents from chains of character offsets, as annotation tools give them, and back."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, islice, pairwise
from operator import index
from typing import Any, NamedTuple

from ..core.document import Document, RawText, Span
from ..core.edits import Edit, apply_edits, join_sentences
from ..core.errors import DataError
from ..text.tokens import RUN, Tokenized, tokenize
from . import limits
from .faults import Faults, quoted


class Marked(NamedTuple):
    """A mention as `text[start:end]`."""

    start: int
    end: int
    line: int | None = None
    quote: str | None = None  # its text, if the file repeats it


def from_offsets(
    key: str,
    text: str,
    chains: Sequence[Sequence[Marked]],
    faults: Faults,
    language: str,
    tokens: Tokenized | None = None,
) -> Document:
    """A document from a text and its chains. Words are split where a mention begins or ends in one."""
    mentions = [mention for chain in chains for mention in chain]
    for start, end, line, _ in mentions:
        if not 0 <= start < end <= len(text):
            message = f"[{start}, {end}] is no span of a text of {len(text):,} characters."
            raise DataError(f"{message} Count characters from 0, and leave the end out.", faults.path, line)
    tokens = _cut(tokens or tokenize_within_limit(text, key, language), mentions, text, faults)
    starts, ends = ([bounds[side] for bounds in tokens.offsets] for side in (0, 1))

    def words(mention: Marked) -> Span:
        span = Span(bisect_left(starts, mention.start), bisect_right(ends, mention.end) - 1)
        if span.start > span.end:
            raise DataError(f"the mention {list(mention[:2])} holds no word.", faults.path, mention.line)
        if (starts[span.start], ends[span.end]) != mention[:2]:
            detail = quoted(text[mention.start : mention.end])
            faults.notice("trimmed the space from a mention:", mention.line, detail)
        return span

    clusters = tuple(tuple(map(words, chain)) for chain in chains)
    # "Acme Inc. Holdings" is one mention, so no sentence ends inside it.
    openings = [span.start for span in tokens.document.sentence_spans]
    inside = {
        at
        for start, end in (span for cluster in clusters for span in cluster)
        for at in openings[bisect_right(openings, start) : bisect_right(openings, end)]
    }
    joined = join_sentences(tokens.document, inside)
    return replace(joined, clusters=clusters, raw_source=RawText(text, tokens.offsets))


def tokenize_within_limit(text: str, key: str, language: str) -> Tokenized:
    if next(islice(RUN.finditer(text), limits.DOCUMENT_WORDS, None), None):  # tokenising it takes minutes
        raise DataError(f"The text has over {limits.DOCUMENT_WORDS:,} words, the limit. Split it.")
    return tokenize(text, key, language)


def _cut(tokens: Tokenized, mentions: Iterable[Marked], text: str, faults: Faults) -> Tokenized:
    cuts: dict[int, set[int]] = {}
    starts = [start for start, _ in tokens.offsets]
    for mention in mentions:
        for at in mention[:2]:
            word = bisect_left(starts, at) - 1
            if word >= 0 and at < tokens.offsets[word][1]:
                cuts.setdefault(word, set()).add(at)
                detail = (
                    f"{quoted(text[mention.start : mention.end])}, in {quoted(tokens.document.words[word])}."
                )
                faults.notice("split a word where a mention begins or ends inside it:", mention.line, detail)
    pieces = {word: list(pairwise(sorted({*tokens.offsets[word], *points}))) for word, points in cuts.items()}
    edits = (Edit.replace(word, *(text[a:b] for a, b in parts)) for word, parts in pieces.items())
    offsets = (piece for word, bounds in enumerate(tokens.offsets) for piece in pieces.get(word, [bounds]))
    return Tokenized(apply_edits(tokens.document, edits), tuple(offsets)) if cuts else tokens


def with_speakers(document: Document, speakers: Any, move: Callable[[Marked], Marked]) -> Document:
    """`speakers` are (start, end, name), by character of the raw text once `move` has moved them."""
    text, offsets = text_of(document)
    tokens, by_word = Tokenized(document, offsets), list[str | None]([None] * len(offsets))
    try:
        rows = [(index(start), index(end), name) for start, end, name in speakers]
    except (TypeError, ValueError):
        raise DataError(f"Give speakers as a list of (start, end, name), not {quoted(speakers)}.") from None
    for start, end, name in rows:
        first, last = words_at(tokens, text, *move(Marked(start, end))[:2])
        by_word[first : last + 1] = [name] * (last + 1 - first)
    if not all(isinstance(name, Hashable) for name in by_word):
        raise DataError("Give each speaker as a name, or None.")
    return replace(document, speakers=tuple(by_word))


def words_at(tokens: Tokenized, text: str, start: int, end: int) -> Span:
    if not 0 <= start < end <= len(text):
        raise DataError(f"({start}, {end}) is no span of a text of {len(text):,} characters.")
    return tokens.span_at(start, end)


def text_of(document: Document) -> RawText:
    """The document's raw text, or else its words with spaces between them and a line for each sentence."""
    if document.raw_text:
        return document.raw_text
    starts = accumulate((len(word) + 1 for word in document.words), initial=0)
    offsets = tuple((start, start + len(word)) for start, word in zip(starts, document.words, strict=False))
    return RawText("".join(" ".join(sentence) + "\n" for sentence in document.sentences if sentence), offsets)


def character_chains(document: Document) -> Iterator[list[tuple[int, int]]]:
    """Each chain's mentions in `text_of` the document."""
    offsets = text_of(document).offsets
    return ([(offsets[start][0], offsets[end][1]) for start, end in chain] for chain in document.clusters)


def on_common_words(
    key: Sequence[Document], response: Sequence[Document]
) -> tuple[list[Document], list[Document]]:
    """Where the two sides tokenised one text differently, split both at every boundary of either."""
    ours, theirs = list(key), list(response)
    key_numbers = {document.doc_key: number for number, document in enumerate(key)}
    for number, answered in enumerate(response):
        partner = key_numbers.get(answered.doc_key, 0 if len(key) == len(response) == 1 else None)
        if partner is None or (gold := key[partner]).words == answered.words:
            continue
        if (gold.raw_text or answered.raw_text) and "".join(gold.words) == "".join(answered.words):
            cuts = {at for document in (gold, answered) for at in accumulate(map(len, document.words))}
            ours[partner], theirs[number] = _cut_at(gold, cuts), _cut_at(answered, cuts)
    return ours, theirs


def _cut_at(document: Document, cuts: set[int]) -> Document:
    """Split words at `cuts`, which count the document's letters without its spaces."""
    edits, starts = [], accumulate(map(len, document.words), initial=0)
    for position, (word, start) in enumerate(zip(document.words, starts, strict=False)):
        if inner := [at for at in range(1, len(word)) if start + at in cuts]:
            edits.append(Edit.replace(position, *(word[a:b] for a, b in pairwise([0, *inner, len(word)]))))
    return apply_edits(document, edits)
