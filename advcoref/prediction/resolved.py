"""The resolved text: an English text with names in the place of its pronouns, and the edits that made it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from ..text.languages.english import CLITICS
from .choosing import Chooser, Options
from .wording import Wording


class TextEdit(NamedTuple):
    """`old` is `source[source_start:source_end]`, and `new` is `resolved[start:end]`."""

    source_start: int
    source_end: int
    start: int
    end: int
    old: str
    new: str
    probability: float  # that the name is the right one. A verb that changes with it has the same


@dataclass(frozen=True)
class ResolvedText:
    text: str
    edits: tuple[TextEdit, ...]  # in text order

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Trace a part of the resolved text back to the source.

        Args:
            start, end: the part, as in `text[start:end]`.

        Returns:
            Its start and end in the source. A part of a pasted name leads to the whole word that it replaced.
        """
        if started := bisect_right(self.edits, start, key=attrgetter("start")):
            edit = self.edits[started - 1]
            start = edit.source_start if start < edit.end else start + edit.source_end - edit.end
        if started := bisect_left(self.edits, end, key=attrgetter("start")):
            edit = self.edits[started - 1]
            end = edit.source_end + max(end - edit.end, 0)
        return start, max(start, end)


def resolve_text(chooser: Chooser, options: Options) -> ResolvedText:
    source, pieces, edits = chooser.text, list[str](), list[TextEdit]()
    done = growth = 0
    for start, end, new, probability in sorted(_changes(chooser, options), key=lambda row: (row[0], -row[1])):
        if start >= done:  # otherwise it lies in a noun phrase that was replaced whole
            place = start + growth
            edits.append(TextEdit(start, end, place, place + len(new), source[start:end], new, probability))
            pieces += [source[done:start], new]
            done, growth = end, growth + len(new) - (end - start)
    return ResolvedText("".join([*pieces, source[done:]]), tuple(edits))


def _changes(chooser: Chooser, options: Options) -> Iterator[tuple[int, int, str, float]]:
    """The characters to replace, their new text and its probability."""
    chosen, offsets = chooser.choose(options), chooser.offsets
    wording = Wording(chooser, chosen)
    for span, (_, probability) in chosen.items():
        if options.brackets:
            has_clitic = "".join(chooser.namer.forms[span.end + 1 : span.end + 2]) in CLITICS
            end = offsets[span.end + has_clitic][1]
            yield end, end, f" [{wording.name_for(span)}]", probability
            continue
        yield offsets[span.start][0], offsets[span.end][1], wording.in_place_of(span), probability
        for verb, form in wording.agreeing_verbs(span):
            yield *offsets[verb], form, probability
