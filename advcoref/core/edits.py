"""Changes to a text. Only this module moves mentions, speakers, names and sentence bounds."""

from bisect import bisect_right
from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple, Self, TypeVar

from .document import Clusters, Document, Entity, Markable, MentionLabel, Span, Syntax, TypedLink
from .trees import ROOT, moved_syntax

Labelled = TypeVar("Labelled", Span, Entity, Markable, MentionLabel)


class Edit(NamedTuple):
    """Replaces the words of a document, or characters of a string, from `start` up to `stop` by `new`.

    Attributes:
        group: edits that share one are made together, or not at all.
        is_sentence: `new` is a sentence of its own, inserted before another.
    """

    start: int
    stop: int
    new: Sequence[str]
    group: Hashable = None
    is_sentence: bool = False

    @classmethod
    def replace(cls, position: int, *words: str, group: Hashable = None) -> Self:
        """An edit that replaces the word at `position` by `words`, or deletes it if there are none."""
        return cls(position, position + 1, words, group)

    @classmethod
    def insert(cls, position: int, *words: str, is_sentence: bool = False) -> Self:
        """An edit that puts `words` before the word at `position`, as a new sentence if `is_sentence`."""
        return cls(position, position, words, is_sentence=is_sentence)

    @property
    def size(self) -> int:
        return max(self.stop - self.start, len(self.new))


class EditMap:
    """Where positions go under edits that do not overlap. It works alike on words and on characters."""

    def __init__(self, edits: Iterable[Edit]):
        self.edits = sorted(edits, key=lambda edit: edit[:2])
        if any(first.stop > second.start for first, second in pairwise(self.edits)):
            raise ValueError("Edits must not overlap.")
        self._stops = [edit.stop for edit in self.edits]
        self._shifts = [0, *accumulate(len(edit.new) - (edit.stop - edit.start) for edit in self.edits)]

    def apply(self, items: Sequence[str]) -> list[str]:
        edited = list(items[: self.edits[0].start] if self.edits else items)
        for edit, following in zip(self.edits, [*self.edits[1:], None], strict=False):
            edited += [*edit.new, *items[edit.stop : following.start if following else None]]
        return edited

    def image(self, position: int) -> range:
        """The new positions of the item at `position`: all of its replacement, or none if it was deleted."""
        before = bisect_right(self._stops, position)
        if before < len(self.edits) and (edit := self.edits[before]).start <= position:
            start = edit.start + self._shifts[before]
            return range(start, start + len(edit.new))
        return range(position + self._shifts[before], position + self._shifts[before] + 1)

    def images(self, size: int) -> list[range]:
        """The `image` of each of `size` items."""
        return list(map(self.image, range(size)))

    def starts(self) -> list[int]:
        """Where the new items of each of `edits` start."""
        return [edit.start + shift for edit, shift in zip(self.edits, self._shifts, strict=False)]

    def move(self, spans: Iterable[Labelled]) -> tuple[Labelled, ...]:
        """The spans at their new places, less those that are left with nothing."""
        moved = (
            span._replace(start=self.image(span.start).start, end=self.image(span.end).stop - 1)
            for span in spans
        )
        return tuple(span for span in moved if span.start <= span.end)


def apply_edits(
    document: Document, edits: Iterable[Edit], speakers: Mapping[str | None, str | None] | None = None
) -> Document:
    """The document with its words edited and its labels moved along.

    Args:
        edits: by word. Inserted words join the sentence and speaker of the word before them.
        speakers: new names for some of the speakers.
    """
    edit_map = EditMap(edits)
    words = edit_map.apply(document.words)

    def bounds(starts: Iterable[int], *others: int) -> list[int]:
        return sorted({0, *(edit_map.image(start).start for start in starts if start), *others, len(words)})

    by_word = None
    if document.speakers is not None:
        starts = [0, *(edit_map.image(word).start for word in range(1, len(document.words))), len(words)]
        names = ((speakers or {}).get(name, name) for name in document.speakers)
        by_word = tuple(
            name for name, image in zip(names, pairwise(starts), strict=False) for _ in range(*image)
        )
    added = [start for edit, start in zip(edit_map.edits, edit_map.starts(), strict=True) if edit.is_sentence]
    sentence_bounds = bounds(
        (span.start for span in document.sentence_spans), *added, edit_map.image(0).start * (0 in added)
    )
    links = ((edit_map.move(link[:2]), link.type) for link in document.links)
    edited = replace(
        document,
        sentences=tuple(tuple(words[start:stop]) for start, stop in pairwise(sentence_bounds)),
        clusters=tuple(filter(None, map(edit_map.move, document.clusters))),
        speakers=by_word,
        entities=document.entities and edit_map.move(document.entities),
        multiword_tokens=_move_tokens(document.multiword_tokens, edit_map),
        turns=document.turns and tuple(bounds(document.turns)[document.turns[0] > 0 : -1]),
        mention_labels=edit_map.move(document.mention_labels),
        markables=document.markables and _move_markables(document.markables, edit_map),
        links=tuple(TypedLink(ends[0], ends[1], kind) for ends, kind in links if len(ends) == 2),
    )
    if all(edit.stop - edit.start == len(edit.new) == 1 for edit in edit_map.edits):
        return edited
    return replace(edited, syntax=moved_syntax(document, edited, edit_map.images(len(document.words))))


def _move_tokens(tokens: Iterable[Span], edit_map: EditMap) -> tuple[Span, ...]:
    """A multiword token lasts as long as its words do, each as one word, with none put between them."""
    moved = []
    for start, end in tokens:
        images = [edit_map.image(word) for word in range(start, end + 1)]
        images[0] = images[0][-1:]  # "Lee's" may become "R. Lee's"
        if all(len(image) == 1 for image in images) and images[-1][0] - images[0][0] == end - start:
            moved.append(Span(images[0][0], images[-1][0]))
    return tuple(moved)


def _move_markables(markables: Iterable[Markable], edit_map: EditMap) -> tuple[Markable, ...]:
    return tuple(
        new._replace(head=min(edit_map.image(old.start + old.head).start, new.end) - new.start)
        for old in markables
        for new in edit_map.move([old])
    )


def excerpt(document: Document, start: int, stop: int) -> Document:
    """Words `start` up to `stop`, with the mentions, names and markables that lie wholly inside."""
    if (start, stop) == (0, len(document.words)):
        return document

    def inside(spans: Iterable[Labelled]) -> tuple[Labelled, ...]:
        kept = (span for span in spans if start <= span.start and span.end < stop)
        return _shifted(kept, -start)

    ends = [span.end + 1 for span in document.sentence_spans if start <= span.end < stop - 1]
    return Document(
        document.doc_key,
        sentences=tuple(document.words[left:right] for left, right in pairwise([start, *ends, stop])),
        clusters=tuple(filter(None, map(inside, document.clusters))),
        genre=document.genre,
        speakers=document.speakers and document.speakers[start:stop],
        entities=document.entities and inside(document.entities),
        markables=document.markables and inside(document.markables),
        scheme=document.scheme,
    )


def join_documents(documents: Sequence[Document]) -> Document:
    """The documents end to end, under the first one's genre. No two of them share a chain or a speaker."""
    offsets = list(accumulate((len(document.words) for document in documents), initial=0))

    def joined(name: str) -> Any:
        parts = [getattr(document, name) for document in documents]
        return None if None in parts else tuple(chain.from_iterable(map(_shifted, parts, offsets)))

    speakers: list[str | None] = []
    for number, document in enumerate(documents, 1):
        taken = set(speakers) - {None}
        names = document.speakers or [None] * len(document.words)
        speakers += [f"{name}_{number}" if name in taken else name for name in names]
    chains = zip((document.clusters for document in documents), offsets, strict=False)
    return Document(
        "+".join(document.doc_key for document in documents),
        tuple(sentence for document in documents for sentence in document.sentences),
        tuple(_shifted(cluster, at) for clusters, at in chains for cluster in clusters),
        documents[0].genre,
        tuple(speakers) if any(speakers) else None,
        joined("entities"),
        _joined_syntax(documents, offsets),
        multiword_tokens=joined("multiword_tokens"),
        mention_labels=joined("mention_labels"),
        markables=joined("markables"),
        scheme=documents[0].scheme,
    )


def _shifted(spans: Iterable[Labelled], offset: int) -> tuple[Labelled, ...]:
    return tuple(span._replace(start=span.start + offset, end=span.end + offset) for span in spans)


def _joined_syntax(documents: Sequence[Document], offsets: Sequence[int]) -> tuple[Syntax, ...] | None:
    if not all(document.syntax for document in documents):
        return None
    return tuple(
        word if word.head is None or word.head == ROOT else word._replace(head=word.head + offset)
        for document, offset in zip(documents, offsets, strict=False)
        for word in document.syntax or ()
    )


def join_sentences(document: Document, starts: Container[int]) -> Document:
    """Each sentence that opens at one of `starts` runs on from the one before it."""
    kept = {span.start for span in document.sentence_spans if span.start not in starts}
    bounds = pairwise(sorted({0, *kept, len(document.words)}))
    joined = replace(document, sentences=tuple(document.words[start:stop] for start, stop in bounds))
    images = [range(at, at + 1) for at in range(len(document.words))]
    return replace(joined, syntax=moved_syntax(document, joined, images))


def unlabelled(document: Document) -> Document:
    """The document without its labels: only its words, sentences, speakers, turns and genre."""
    seen = {name: getattr(document, name) for name in ("genre", "speakers", "turns")}
    return Document(document.doc_key, document.sentences, **seen)


def with_prediction(document: Document, clusters: Clusters) -> Document:
    """The document with a system's clusters, and nothing left of its own chains."""
    source = document.conllu_source and document.conllu_source._replace(chains=None)
    later = document.conllu_later
    return replace(
        document,
        clusters=clusters,
        mention_labels=(),
        links=(),
        conllu_source=source,
        conllu_later=later and (lambda: later()._replace(chains=None)),
    )
