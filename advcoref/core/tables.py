"""A table free of any markup. `reports` draws it in the terminal, Markdown, LaTeX and HTML."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    best: bool = False
    significant: bool = False


class Table:
    """The first `labels` columns hold words, and the rest figures. A plain value is shown as by `figure`."""

    def __init__(self, title: str, header: Iterable[str], rows: Iterable[Iterable[object]], labels: int = 1):
        self.title, self.header, self.labels = title, list(header), labels
        self.rows = [[value if isinstance(value, Cell) else figure(value) for value in row] for row in rows]


Block = Table | str  # a table, or a paragraph


def figure(value: object, form: str = "") -> Cell:
    """By default a float gets two decimals and an integer its commas. None is a dash."""
    usual = "z.2f" if isinstance(value, float) else ",d" if isinstance(value, int) else ""
    return Cell("-" if value is None else format(value, form or usual))


def change(value: float) -> Cell:
    return figure(value, "+z.2f")


def interval(bounds: Sequence[float]) -> Cell:
    return Cell(" to ".join(change(bound).text for bound in bounds))


def p_value(p: float, digits: int = 3) -> str:
    return f"{p:.{digits}f}" if p >= 10**-digits else f"<{10**-digits:.{digits}f}"
