"""Text with mentions marked as `[her dog](#2)`: writes it for a prompt, and aligns a reply to the words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ...core.document import Document, Span
from ..isolation import Crash

_PIECE = re.compile(r"\w+|[^\w\s]")  # finer than words, so that a model may write "Ann 's" as "Ann's"
_MARK_OR_PIECE = re.compile(rf"(?P<open>\[)|(?P<close>\](?:\(#? ?(?P<label>[\w-]*) ?\))?)|{_PIECE.pattern}")
_ROUND_BRACKETS = str.maketrans("[]", "()")  # the text's square brackets would pass for marks
LONGEST_REPLY = 4  # times the text. Beyond that a model is only repeating itself
SAME_WORD = 0.6  # the similarity from which a changed word counts as respelt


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
        found = _PIECE.findall(shown)
        pieces.extend(piece.casefold() for piece in found)
        words.extend([word] * len(found))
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
    """The chains in a reply. A mention is lost only if its first or last word cannot be found in the text."""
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
    aligned = dict(_align(pieces[: LONGEST_REPLY * len(passage.pieces) + 1000], passage.pieces))
    word_of = {piece: passage.words[source] for piece, source in aligned.items()}
    chains = defaultdict(list)
    for first, last, label in mentions:
        start, end = word_of.get(first), word_of.get(last)
        if (
            start is not None
            and end is not None
            and (passage.marked is None or (start, end) in passage.marked)
        ):
            chains[label].append(Span(start, end))
    if not chains and 2 * len(aligned) < len(passage.pieces):
        raise Crash(f"did not repeat the text with its mentions marked. It replied {reply[:80]!r}.")
    return list(chains.values())


def _align(reply: Sequence[str], source: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs of positions. Models mend typos as they copy, which must not cost them the mention."""
    for change, *bounds in SequenceMatcher(None, reply, source, autojunk=False).get_opcodes():
        new, old = range(*bounds[:2]), range(*bounds[2:])
        if change == "equal":
            yield from zip(new, old, strict=True)
        elif len(new) == len(old):
            pairs = zip(new, old, strict=True)
            yield from (
                (a, b) for a, b in pairs if SequenceMatcher(None, reply[a], source[b]).ratio() >= SAME_WORD
            )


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
