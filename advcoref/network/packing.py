"""Cuts long documents into pieces, and packs short ones together, so that memory stays bounded."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

from ..core.document import Document

PIECE_WORDS = 4096

Item = TypeVar("Item")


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
