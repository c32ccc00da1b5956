"""A text cut at the ends of its mentions, for a terminal or a page to colour."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple


class Piece(NamedTuple):
    kind: Literal["text", "open", "close"]
    text: str
    entity: int  # the entity's number, from 1. For text, the innermost entity around it, or 0


def cut_at_mentions(text: str, clusters: Sequence[Sequence[tuple[int, int]]]) -> Iterator[Piece]:
    # At the same offset, mentions close (inner first) before others open (outer first).
    marks = []
    for number, cluster in enumerate(clusters, 1):
        for start, end in cluster:
            marks += [(start, True, -end, number), (end, False, -start, number)]
    inside, done = [0], 0
    for place, opens, _, number in sorted(marks):
        yield Piece("text", text[done:place], inside[-1])
        yield Piece("open" if opens else "close", "", number)
        if opens:
            inside.append(number)
        else:  # not always the last, since given mentions may cross
            del inside[-1 - inside[::-1].index(number)]
        done = place
    yield Piece("text", text[done:], 0)
