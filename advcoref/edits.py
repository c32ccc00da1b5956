"""Changes to a text. Only this module moves mentions, speakers, names and sentence bounds."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple, Self, TypeVar

from .document import Document, Entity, Markable, MentionLabel, Span, TypedLink

Labelled = TypeVar("Labelled", Span, Entity, Markable, MentionLabel)


class Edit(NamedTuple):
    """`new` takes the place of `start` up to `stop`: words of a document, or characters of a string."""

    start: int
    stop: int
    new: Sequence[str]

    @classmethod
    def replace(cls, position: int, *words: str) -> Self:
        return cls(position, position + 1, words)


class EditMap:
    """Where positions go under edits that do not overlap. It works alike on words and on characters."""

    def __init__(self, edits: Iterable[Edit]):
        self.edits = sorted(edits, key=lambda edit: edit[:2])
        if any(first.stop > second.start for first, second in pairwise(self.edits)):
            raise ValueError("Edits must not overlap.")
        self._stops = [edit.stop for edit in self.edits]
        self._shifts = [0, *accumulate(len(new) - (stop - start) for start, stop, new in self.edits)]

    def apply(self, items: Sequence[str]) -> list[str]:
        edited = list(items[: self.edits[0].start] if self.edits else items)
        for edit, following in zip(self.edits, [*self.edits[1:], None], strict=False):
            edited += [*edit.new, *items[edit.stop : following.start if following else None]]
        return edited

    def image(self, position: int) -> range:
        """What the item at `position` became. One that was replaced becomes its edit's whole replacement."""
        before = bisect_right(self._stops, position)
        if before < len(self.edits) and (edit := self.edits[before]).start <= position:
            start = edit.start + self._shifts[before]
            return range(start, start + len(edit.new))
        return range(position + self._shifts[before], position + self._shifts[before] + 1)

    def move(self, spans: Iterable[Labelled]) -> tuple[Labelled, ...]:
        """The spans at their new places, less those that are left with nothing."""
        moved = (
            own._replace(start=self.image(own.start).start, end=self.image(own.end).stop - 1) for own in spans
        )
        return tuple(span for span in moved if span.start <= span.end)


def apply_edits(
    document: Document, edits: Iterable[Edit], speakers: Mapping[str | None, str | None] | None = None
) -> Document:
    """The document with its words edited and its labels moved along.

    Args:
        edits: by word. Inserted words join the sentence and speaker of the word before them.
        speakers: new names for some of the speakers.

    Syntax is kept only if every edit replaces one word by one.
    """
    where = EditMap(edits)
    words = where.apply(document.words)

    def bounds(starts: Iterable[int]) -> list[int]:
        return sorted({0, *(where.image(start).start for start in starts if start), len(words)})

    by_word = None
    if document.speakers is not None:
        starts = [0, *(where.image(word).start for word in range(1, len(document.words))), len(words)]
        names = ((speakers or {}).get(name, name) for name in document.speakers)
        by_word = tuple(name for name, own in zip(names, pairwise(starts), strict=False) for _ in range(*own))
    sentence_starts = (span.start for span in document.sentence_spans)
    links = ((where.move(link[:2]), link.type) for link in document.links)
    return replace(
        document,
        sentences=tuple(tuple(words[start:stop]) for start, stop in pairwise(bounds(sentence_starts))),
        clusters=tuple(filter(None, map(where.move, document.clusters))),
        speakers=by_word,
        entities=document.entities and where.move(document.entities),
        syntax=document.syntax
        if all(stop - start == len(new) == 1 for start, stop, new in where.edits)
        else None,
        turns=document.turns and tuple(bounds(document.turns)[document.turns[0] > 0 : -1]),
        mention_labels=where.move(document.mention_labels),
        markables=document.markables and _move_markables(document.markables, where),
        links=tuple(TypedLink(ends[0], ends[1], kind) for ends, kind in links if len(ends) == 2),
    )


def _move_markables(markables: Iterable[Markable], where: EditMap) -> tuple[Markable, ...]:
    return tuple(
        new._replace(head=min(where.image(old.start + old.head).start, new.end) - new.start)
        for old in markables
        for new in where.move([old])
    )


def excerpt(document: Document, start: int, stop: int) -> Document:
    """Words `start` up to `stop`, with the mentions, names and markables that lie wholly inside."""
    if (start, stop) == (0, len(document.words)):
        return document

    def inside(spans: Iterable[Labelled]) -> tuple[Labelled, ...]:
        kept = (span for span in spans if start <= span.start and span.end < stop)
        return tuple(span._replace(start=span.start - start, end=span.end - start) for span in kept)

    ends = [span.end + 1 for span in document.sentence_spans if start <= span.end < stop - 1]
    return Document(
        document.doc_key,
        sentences=tuple(document.words[left:right] for left, right in pairwise([start, *ends, stop])),
        clusters=tuple(filter(None, map(inside, document.clusters))),
        genre=document.genre,
        speakers=document.speakers and document.speakers[start:stop],
        entities=document.entities and inside(document.entities),
        markables=document.markables and inside(document.markables),
    )
