"""Tables as Markdown, LaTeX and CSV. Whatever a name holds, it stays text."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

from .tables import Cell, Table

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
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_markdown(tables: Sequence[Table], remarks: Sequence[str]) -> str:
    def cell(own: Cell) -> str:
        text = _markdown(own.text)
        return (f"**{text}**" if own.best else text) + r" \*" * own.significant

    blocks = []
    for table in tables:
        rule = [":--" if column < table.labels else "--:" for column in range(len(table.header))]
        rows = [map(_markdown, table.header), rule, *(map(cell, row) for row in table.rows)]
        blocks += [f"**{_markdown(table.title)}**", "\n".join(f"| {' | '.join(row)} |" for row in rows)]
    return "\n\n".join([*blocks, *map(_markdown, remarks)]) + "\n"


def to_latex(tables: Sequence[Table], remarks: Sequence[str]) -> str:
    """For `\\input`, in a document that uses booktabs."""

    def cell(own: Cell, is_figure: bool) -> str:
        text = re.sub(r"-(?=\d)", "$-$", _latex(own.text)) if is_figure else _latex(own.text)
        return (rf"\textbf{{{text}}}" if own.best else text) + "$^{*}$" * own.significant

    blocks = [r"% Needs \usepackage{booktabs}."]
    for table in tables:
        columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
        rows = ([cell(own, place >= table.labels) for place, own in enumerate(row)] for row in table.rows)
        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            " & ".join(map(_latex, table.header)) + r" \\",
            r"\midrule",
            *(" & ".join(row) + r" \\" for row in rows),
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{_latex(table.title)}.}}",
            r"\end{table}",
        ]
        blocks.append("\n".join(lines))
    return "\n\n".join([*blocks, *map(_latex, remarks)]) + "\n"


def to_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value

    stream = io.StringIO()
    csv.writer(stream).writerows([rows[0], *(map(inert, row.values()) for row in rows)])
    return stream.getvalue()


def _markdown(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX_MARKS)
