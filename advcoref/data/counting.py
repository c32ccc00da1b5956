"""Programs count characters in several ways. This finds which way a file's offsets were counted."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from ..core.errors import DataError
from .faults import Faults, quoted
from .offsets import Marked

TWO_UNITS = r"[\U00010000-\U0010ffff]"  # in UTF-16
# Thai to Khmer, and Chinese, Japanese and Korean: there a mention may end between any two letters.
UNSPACED = re.compile(
    "[\u0e00-\u11ff\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff\uff66-\uffdc\U00020000-\U0003ffff]"
)
ADVICE = "Give each mention as `text[start:end]` in Python: by code point from 0, with the end left out."


class Counting(NamedTuple):
    """A way to count, and how to undo it."""

    name: str  # completes "the offsets ..."
    to_index: Callable[[int], int] = int
    start_shift: int = 0
    end_shift: int = 0

    def move(self, mention: Marked) -> Marked:
        start, end = mention.start + self.start_shift, mention.end + self.end_shift
        return mention._replace(start=self.to_index(start), end=self.to_index(end))


def find_counting(text: str, mentions: Sequence[Marked], faults: Faults) -> Counting:
    """How `mentions` count characters, by their quoted texts. With none, a likely miscount is refused."""
    if not any(mention.quote is not None for mention in mentions):
        _refuse_likely_miscount(text, mentions, faults)
        return Counting("")
    wrong = []
    for way in _ways(text):
        wrong.append([moved for moved in map(way.move, mentions) if not _fits_quote(text, moved)])
        if not wrong[-1]:
            if way.name:
                faults.notice(f"the offsets {way.name}, and were converted.", mentions[0].line)
            return way
    start, end, line, quote = min(wrong, key=len)[0]
    message = f"the offsets of {quoted(quote)} point at {quoted(text[start:end])}. Has the text changed?"
    raise DataError(message, faults.path, line)


def as_code_points(text: str, mentions: Sequence[Marked], faults: Faults) -> list[Marked]:
    return list(map(find_counting(text, mentions, faults).move, mentions))


def recount(text: str, pattern: str, width: int) -> Callable[[int], int]:
    """To an index of `text`, from an offset that counted each character that matches as `width`."""
    theirs = [match.start() + n * (width - 1) for n, match in enumerate(re.finditer(pattern, text))]
    return lambda offset: offset - bisect_left(theirs, offset) * (width - 1)


def _from_bytes(text: str) -> Callable[[int], int]:
    """To an index of `text`, or to -1 from the middle of a character."""
    starts = accumulate((len(letter.encode(errors="replace")) for letter in text), initial=0)
    indices = {offset: index for index, offset in enumerate(starts)}
    return lambda offset: indices.get(offset, -1)


def _ways(text: str) -> Iterator[Counting]:
    """Every way of counting: Python's, which has no name, and then the others, the simplest first."""
    yield Counting("")
    units: dict[str, Callable[[int], int]] = {}
    if re.search(TWO_UNITS, text):
        units["count UTF-16 units"] = recount(text, TWO_UNITS, 2)
    if "\r\n" in text:
        units["count CRLF as one character"] = recount(text, r"\r(?=\n)", 0)
    if not text.isascii():
        units["count UTF-8 bytes"] = _from_bytes(text)
    shifts = {
        "include their ends": (0, 1),
        "count from 1 and include their ends": (-1, 0),
        "count from 1 or count a byte-order mark": (-1, -1),
    }
    yield from (Counting(unit, to_index) for unit, to_index in units.items())
    yield from (Counting(name, int, *shift) for name, shift in shifts.items())
    for unit, to_index in units.items():
        yield from (Counting(f"{unit} and {name}", to_index, *shift) for name, shift in shifts.items())


def _fits_quote(text: str, mention: Marked) -> bool:
    start, end, _, quote = mention
    return quote is None or (min(start, end) >= 0 and text[start:end].split() == quote.split())


def _refuse_likely_miscount(text: str, mentions: Sequence[Marked], faults: Faults) -> None:
    """Raise if another way of counting would mend most of the mentions that end inside a word."""
    if not (broken := [mention for mention in mentions if not _is_whole_words(text, mention)]):
        return

    def misfits(way: Counting) -> int:
        return sum(
            not _is_whole_words(text, moved) or _gains_punctuation(text, mention, moved)
            for mention, moved in zip(mentions, map(way.move, mentions), strict=True)
        )

    scores, first = {way: misfits(way) for way in _ways(text)}, broken[0]
    best = min(scores, key=scores.__getitem__)
    if 2 * scores[best] < len(broken):
        likely = ", or else ".join(way.name for way, score in scores.items() if score == scores[best])
        mended = next(mention for mention in broken if _is_whole_words(text, best.move(mention)))
        written, meant = (quoted(text[start:end]) for start, end, *_ in (mended, best.move(mended)))
        raise DataError(
            f"the offsets probably {likely}: {list(mended[:2])} is {written}, and would then be {meant}. "
            f"{ADVICE} Or give it as an object with `start`, `end` and `text`, which leaves no doubt.",
            faults.path,
            first.line,
        )
    inside = [
        mention for mention in broken if re.fullmatch("[A-Za-z]{2}", text[mention.end - 1 : mention.end + 1])
    ]
    if len(inside) > max(1, len(mentions) / 2):
        raise DataError(
            f"{len(inside)} of {len(mentions)} mentions end inside a word, such as "
            f"{quoted(text[inside[0].start : inside[0].end])}. Do the offsets count words? {ADVICE}",
            faults.path,
            first.line,
        )


def _is_whole_words(text: str, mention: Marked) -> bool:
    start, end = mention[:2]
    if not 0 <= start < end <= len(text) or text[start].isspace() or text[end - 1].isspace():
        return False
    return not any(
        0 < at < len(text) and _is_in_word(text[at - 1]) and _is_in_word(text[at]) for at in (start, end)
    )


def _is_in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" and not UNSPACED.match(character)


def _gains_punctuation(text: str, mention: Marked, moved: Marked) -> bool:
    """Whether a sound mention such as "her" would become "her.", which is sound only by chance."""

    def marks(start: int, end: int) -> int:
        return sum(unicodedata.category(text[at])[0] == "P" for at in (start, end - 1))

    return _is_whole_words(text, mention) and marks(*moved[:2]) > marks(*mention[:2])
