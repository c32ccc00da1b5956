"""Cuts documents into shorter ones: windows to train on, and pieces that bound memory."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

from ..document import Document, Entity, Span

PIECE_WORDS = 4096

Item = TypeVar("Item")


def excerpt(document: Document, start: int, stop: int) -> Document:
    """Words `start` up to `stop`, with the mentions and names that lie wholly inside."""
    if (start, stop) == (0, len(document.words)):
        return document

    def inside(span: Span | Entity) -> bool:
        return start <= span.start and span.end < stop

    chains = (
        tuple(Span(span.start - start, span.end - start) for span in cluster if inside(span))
        for cluster in document.clusters
    )
    names = (Entity(e.start - start, e.end - start, e.type) for e in document.entities or () if inside(e))
    ends = [span.end + 1 for span in document.sentence_spans if start <= span.end < stop - 1]
    return Document(
        document.doc_key,
        sentences=tuple(document.words[left:right] for left, right in pairwise([start, *ends, stop])),
        clusters=tuple(filter(None, chains)),
        genre=document.genre,
        speakers=document.speakers and document.speakers[start:stop],
        entities=None if document.entities is None else tuple(names),
    )


def even_ranges(lengths: Iterable[int], limit: int) -> list[tuple[int, int]]:
    """Pack consecutive sentences into ranges of similar length. Only a sentence over `limit` is cut."""
    ends = [0, *accumulate(lengths)]
    cuts = [0]
    while (left := ends[-1] - cuts[-1]) > 0:
        start = cuts[-1]
        ideal = start + left / -(-left // limit)
        cut = ends[min(bisect_left(ends, ideal), bisect_right(ends, start + limit) - 1)]
        cuts.append(cut if cut > start else start + limit)
    return list(pairwise(cuts))


def piece_ranges(document: Document) -> list[tuple[int, int]]:
    return even_ranges(map(len, document.sentences), PIECE_WORDS)


def pack(items: Sequence[Item], size: Callable[[Item], int], limit: int) -> Iterator[list[Item]]:
    """Consecutive groups whose sizes add up to at most `limit`. A larger item stands alone."""
    group: list[Item] = []
    total = 0
    for item in items:
        if group and total + size(item) > limit:
            yield group
            group, total = [], 0
        group.append(item)
        total += size(item)
    if group:
        yield group
