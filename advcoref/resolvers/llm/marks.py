"""Text with mentions marked as `[her dog](#2)`: writes it for a prompt, and aligns a reply to the words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from ...core.document import Document, Span
from ..isolation import Crash

_PIECE = re.compile(r"\w+|[^\w\s]")  # finer than words, so that a model may write "Ann 's" as "Ann's"
_MARK_OR_PIECE = re.compile(rf"(?P<open>\[)|(?P<close>\](?:\(#? ?(?P<label>[\w-]*) ?\))?)|{_PIECE.pattern}")
_ROUND_BRACKETS = str.maketrans("[]", "()")  # the text's square brackets would pass for marks
LONGEST_REPLY = 4  # times the text. Beyond that a model is only repeating itself
MOST_MISSING, LONGEST_OMISSION = 0.25, 9  # the share of the words, and words in a row, that a reply may lack
SHORTEST_ANCHOR = 3  # equal words in a row. Fewer may be equal by chance
MOST_COMPARISONS = 50_000_000  # of characters, in one stretch between anchors


class Passage(NamedTuple):
    """A chunk of a document as the model sees it."""

    text: str
    pieces: list[str]  # in lower case
    words: list[int | None]  # each piece's word, or None in a speaker's name
    marked: frozenset[Span] | None  # None if the model must find the mentions


def write_passage(document: Document, chunk: range, mentions: Iterable[Span] | None) -> Passage:
    """One sentence a line, with the speaker's name wherever the speaker changes."""
    marked = _nested(span for span in mentions or () if span.start in chunk and span.end in chunk)
    opening, closing = Counter(span.start for span in marked), Counter(span.end for span in marked)
    sentence_starts = {span.start for span in document.sentence_spans}
    parts: list[str] = []
    pieces: list[str] = []
    words: list[int | None] = []

    def show(text: str, word: int | None) -> str:
        shown = " ".join(text.translate(_ROUND_BRACKETS).split()) or "_"
        for piece in _PIECE.findall(shown):
            pieces.append(piece.casefold())
            words.append(word)
        return shown

    last_speaker = None
    for at in chunk:
        speaker = document.speakers[at] if document.speakers else None
        parts.append("\n" if at in sentence_starts or speaker != last_speaker else " ")
        if speaker and speaker != last_speaker:
            parts.append(show(f"{speaker}:", None) + " ")
        last_speaker = speaker
        parts.append("[" * opening[at] + show(document.words[at], at) + "](#)" * closing[at])
    return Passage("".join(parts).strip(), pieces, words, None if mentions is None else frozenset(marked))


def read_reply(reply: str, passage: Passage) -> list[list[Span]]:
    """The chains in a reply. A mention is lost only if its first or last word cannot be found in the text.

    Raises:
        Crash: if the reply does not cover the passage, or numbers none of its marked mentions.
    """
    pieces: list[str] = []
    opened: list[int] = []
    mentions: list[tuple[int, int, str]] = []
    for match in _MARK_OR_PIECE.finditer(reply.rpartition("</think>")[2]):
        if match["open"]:
            opened.append(len(pieces))
        elif not match["close"]:
            pieces.append(match[0].casefold())
        elif opened and (first := opened.pop()) < len(pieces) and match["label"]:
            mentions.append((first, len(pieces) - 1, match["label"]))
    words_of: defaultdict[int, list[int]] = defaultdict(list)  # by piece of the reply
    for piece, source in _align(pieces[: LONGEST_REPLY * len(passage.pieces) + 1000], passage.pieces):
        if (word := passage.words[source]) is not None:
            words_of[piece].append(word)
    _check_coverage(reply, passage, {word for words in words_of.values() for word in words})
    chains = defaultdict(list)
    for first, last, label in mentions:
        if first in words_of and last in words_of:
            span = Span(words_of[first][0], words_of[last][-1])
            if passage.marked is None or span in passage.marked:
                chains[label].append(span)
    if passage.marked and not chains:
        raise Crash(f"numbered none of the marked mentions. It replied {reply[:80]!r}.")
    return list(chains.values())


def _check_coverage(reply: str, passage: Passage, repeated: set[int]) -> None:
    """Punctuation does not count, since models tidy it."""
    pairs = zip(passage.words, passage.pieces, strict=True)
    words = dict.fromkeys(word for word, piece in pairs if word is not None and piece.isalnum())
    omissions = [len(list(run)) for is_there, run in groupby(words, repeated.__contains__) if not is_there]
    if sum(omissions) > MOST_MISSING * len(words) or max(omissions, default=0) > LONGEST_OMISSION:
        raise Crash(
            f"did not repeat {sum(omissions):,} of the text's {len(words):,} words. "
            f"It replied {reply[:80]!r}. If the server's context is too short, lower chunk_words=."
        )


def _align(reply: Sequence[str], source: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs of positions, in order. Equal runs of pieces are anchors, and the rest goes by characters."""
    *runs, end = SequenceMatcher(None, reply, source, autojunk=False).get_matching_blocks()
    anchors = (
        run for run in runs if sum(map(str.isalnum, reply[run.a : run.a + run.size])) >= SHORTEST_ANCHOR
    )
    done_reply = done_source = 0
    for in_reply, in_source, size in (*anchors, end):
        for new, old in _align_by_characters(reply[done_reply:in_reply], source[done_source:in_source]):
            yield done_reply + new, done_source + old
        done_reply, done_source = in_reply + size, in_source + size
        yield from zip(range(in_reply, done_reply), range(in_source, done_source), strict=True)


def _align_by_characters(reply: Sequence[str], source: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Models mend typos and spacing as they copy, so a piece may pair with a similar one, or several."""
    if len(reply) == len(source) and "".join(reply) != "".join(source):
        similarities = [SequenceMatcher(None, *pair).ratio() for pair in zip(reply, source, strict=True)]
        if min(similarities) >= 0.5:  # only respelt
            yield from enumerate(range(len(source)))
            return
    new_at, old_at = ([n for n, piece in enumerate(side) for _ in piece] for side in (reply, source))
    if len(new_at) * len(old_at) > MOST_COMPARISONS:
        return
    runs = SequenceMatcher(None, "".join(reply), "".join(source), autojunk=False).get_matching_blocks()
    shared = Counter((new_at[a + n], old_at[b + n]) for a, b, size in runs for n in range(size))
    new_matched = Counter(new for new, _ in shared.elements())
    old_matched = Counter(old for _, old in shared.elements())
    for (new, old), count in shared.items():
        new_length, old_length = len(reply[new]), len(source[old])
        are_half_matched = 2 * new_matched[new] >= new_length and 2 * old_matched[old] >= old_length
        if are_half_matched and 2 * count >= min(new_length, old_length):
            yield new, old


def _nested(mentions: Iterable[Span]) -> list[Span]:
    """Without the mentions that cross an earlier one, since brackets cannot show those."""
    kept: list[Span] = []
    open_ends: list[int] = []
    for span in sorted(set(mentions), key=lambda span: (span.start, -span.end)):
        while open_ends and open_ends[-1] < span.start:
            open_ends.pop()
        if not open_ends or span.end <= open_ends[-1]:
            kept.append(span)
            open_ends.append(span.end)
    return kept
