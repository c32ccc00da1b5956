"""A text with some of its characters replaced, and the way back to its source."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple, Self

Characters = tuple[int, int]  # as in `text[start:end]`


class Replacement(NamedTuple):
    start: int
    end: int
    new: str
    probability: float = 1.0


class TextEdit(NamedTuple):
    """`old` is `source[source_start:source_end]`, and `new` is `text[start:end]`."""

    source_start: int
    source_end: int
    start: int
    end: int
    old: str
    new: str
    probability: float  # that the name is the right one. A verb that changes with it has the same


@dataclass(frozen=True)
class Rewritten:
    text: str
    edits: tuple[TextEdit, ...]  # in text order

    @classmethod
    def of(cls, source: str, replacements: Iterable[Replacement]) -> Self:
        """Make the replacements, which are in text order. One that begins inside another is left out."""
        pieces, edits, done, growth = list[str](), list[TextEdit](), 0, 0
        for start, end, new, probability in replacements:
            if start >= done:
                at = start + growth
                edits.append(TextEdit(start, end, at, at + len(new), source[start:end], new, probability))
                pieces += [source[done:start], new]
                done, growth = end, growth + len(new) - (end - start)
        return cls("".join([*pieces, source[done:]]), tuple(edits))

    def source_span(self, start: int, end: int) -> Characters:
        """Trace a part of this text back to the source.

        Args:
            start, end: the part, as in `text[start:end]`.

        Returns:
            Its start and end in the source. A part of a replacement leads to all that was replaced.
        """
        if started := bisect_right(self.edits, start, key=attrgetter("start")):
            edit = self.edits[started - 1]
            start = edit.source_start if start < edit.end else start + edit.source_end - edit.end
        if started := bisect_left(self.edits, end, key=attrgetter("start")):
            edit = self.edits[started - 1]
            end = edit.source_end + max(end - edit.end, 0)
        return start, max(start, end)

    def moved(self, position: int) -> int:
        """Where a cut in the source falls in this text. A cut inside an edit moves to the edit's end."""
        ended = bisect_right(self.edits, position, key=attrgetter("source_end"))
        if ended < len(self.edits) and self.edits[ended].source_start < position:
            return self.edits[ended].end
        return position + self.edits[ended - 1].end - self.edits[ended - 1].source_end if ended else position
