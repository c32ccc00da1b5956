"""A text cut at the ends of its mentions, for a terminal or a page to colour."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple


class Piece(NamedTuple):
    kind: Literal["text", "open", "close"]
    text: str
    entity: int  # that opens or closes, or for text the innermost, or 0. They count from 1


def cut_at_mentions(text: str, clusters: Sequence[Sequence[tuple[int, int]]]) -> Iterator[Piece]:
    numbered = [(start, end, number) for number, cluster in enumerate(clusters, 1) for start, end in cluster]
    # At one place, mentions close before others open, the inner closing first and the outer opening first.
    marks = [(start, True, -end, n) for start, end, n in numbered] + [
        (end, False, -start, n) for start, end, n in numbered
    ]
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
