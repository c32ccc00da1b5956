"""Tables as Markdown, LaTeX and CSV. Every text is escaped."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..core.errors import printable
from ..core.tables import Block, Cell, Table
from ..data.formats.delimited import as_text

_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>|&~$#!]")
_LATEX_MARKS = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},  # or the `\\` before them takes them for its own
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


def to_markdown(blocks: Iterable[Block]) -> str:
    written = (_markdown(block) if isinstance(block, str) else _markdown_table(block) for block in blocks)
    return "\n\n".join(written) + "\n"


def to_latex(blocks: Iterable[Block]) -> str:
    """For `\\input`, in a document that uses booktabs."""
    written = (_latex(block) if isinstance(block, str) else _latex_table(block) for block in blocks)
    return "\n\n".join([r"% Needs \usepackage{booktabs}.", *written]) + "\n"


def _markdown_table(table: Table) -> str:
    def write(cell: Cell) -> str:
        text = _markdown(cell.text)
        return (f"**{text}**" if cell.best else text) + r" \*" * cell.significant

    rule = [":--" if column < table.labels else "--:" for column in range(len(table.header))]
    rows = [map(_markdown, table.header), rule, *(map(write, row) for row in table.rows)]
    return f"**{_markdown(table.title)}**\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _latex_table(table: Table) -> str:
    def write(cell: Cell, is_figure: bool) -> str:
        text = re.sub(r"-(?=\d)", "$-$", _latex(cell.text)) if is_figure else _latex(cell.text)
        return (rf"\textbf{{{text}}}" if cell.best else text) + "$^{*}$" * cell.significant

    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    rows = ([write(cell, place >= table.labels) for place, cell in enumerate(row)] for row in table.rows)
    header, *body = (" & ".join(row) + r" \\" for row in (map(_latex, table.header), *rows))
    opening = [r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{{columns}}}", r"\toprule"]
    closing = [r"\bottomrule", r"\end{tabular}", rf"\caption{{{_latex(table.title)}.}}", r"\end{table}"]
    return "\n".join([*opening, header, r"\midrule", *body, *closing])


def to_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(value: object) -> object:
        return as_text(printable(value)) if isinstance(value, str) else value

    stream = io.StringIO()
    csv.writer(stream).writerows([map(inert, rows[0]), *(map(inert, row.values()) for row in rows)])
    return stream.getvalue()


def _markdown(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", printable(" ".join(text.split())))


def _latex(text: str) -> str:
    return printable(" ".join(text.split())).translate(_LATEX_MARKS)
