"""Tables of errors by cause."""

from collections.abc import Iterator, Mapping

from ..core.tables import Block, Table
from ..scoring.causes import CAUSES, DISTANCES, FIRST, Errors
from ..text.categories import KINDS

LEGEND = (
    "A mention with wrong bounds overlaps a gold one, and then stands for it. An entity in three parts is "
    "two splits, and three in one are two merges. Distance is in words, back to the chain's mention before."
)


def error_blocks(errors: Mapping[str, Errors]) -> Iterator[Block]:
    """`errors` is by the title of each table."""
    columns = ("total", *KINDS, FIRST, *DISTANCES)
    for title, counts in errors.items():
        rows = ([label, *map(counts[cause].get, columns)] for cause, label in CAUSES.items())
        yield Table(title, ["Cause", *map(str.capitalize, columns)], rows)
    if errors:
        yield LEGEND
