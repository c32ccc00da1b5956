"""Tables, paragraphs and predictions for a terminal, as things that rich prints."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import rich.table
from rich import box
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from ..core.errors import printable
from ..core.tables import Table

if TYPE_CHECKING:
    from ..prediction.prediction import Prediction

COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red")


def draw_table(table: Table) -> rich.table.Table:
    drawn = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column, name in enumerate(table.header):
        is_figure = column >= table.labels
        drawn.add_column(name, justify="right" if is_figure else "left", overflow="fold", no_wrap=is_figure)
    for row in table.rows:
        drawn.add_row(
            *(Text("* " * cell.significant + printable(cell.text), "bold" * cell.best) for cell in row)
        )
    return drawn


def draw_prediction(prediction: "Prediction") -> Segments:
    """Each mention is bracketed and numbered, so that the text reads as well without its colours."""
    styles = {n: Style(color=COLOURS[(n - 1) % len(COLOURS)]) for n in range(1, len(prediction.clusters) + 1)}
    return Segments(Segment(printable(text), styles.get(number)) for text, number in _pieces(prediction))


def _pieces(prediction: "Prediction") -> Iterator[tuple[str, int]]:
    """Runs of text, each with the number of its innermost cluster, or 0."""
    *pieces, last = prediction.pieces()
    yield from (
        ({"open": "[", "close": f"]{number}"}.get(kind, text), number) for kind, text, number in pieces
    )
    yield last.text.rstrip() + "\n\n", 0
    for number, strings in enumerate(prediction.strings, 1):
        yield f"{number:>3}", number
        yield f"  {' | '.join(' '.join(text.split()) for text in strings)}\n", 0
    if not prediction.clusters:
        yield "No clusters.\n", 0
