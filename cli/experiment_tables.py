"""Shows the tables of `ablate` and `attack` in a terminal."""

from typing import TYPE_CHECKING

from .output import console

if TYPE_CHECKING:
    from advcoref.experiments.tables import Table


def show(table: "Table", *, stderr: bool = False) -> None:
    from rich import box
    from rich.table import Table as RichTable
    from rich.text import Text

    shown = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(table.header):
        is_figure = place >= table.labels
        shown.add_column(name, justify="right" if is_figure else "left", overflow="fold", no_wrap=is_figure)
    for row in table.rows:
        shown.add_row(*(Text("* " * cell.significant + cell.text, "bold" * cell.best) for cell in row))
    console(stderr=stderr).print(table.title, style="bold", soft_wrap=True)
    console(stderr=stderr).print(shown)
