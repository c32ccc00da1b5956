"""Tables as LaTeX, to `\\input` in a paper of one column or two. Every text is escaped."""

import re
import string
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import ceil

from ..core.errors import printable
from ..core.tables import Block, Cell, Table

PREAMBLE = r"% Needs \usepackage{booktabs,graphicx}."
COLUMN_WIDTH, PAGE_WIDTH = 52, 108  # in characters of \small type
COLUMN_GAP = 2  # in characters
MOST_LINES = 44  # a longer table is continued in another
WAITING_FLOATS = 50  # LaTeX stops with an error when more than this wait for a page
MARK_MEANINGS = {"best": "Bold marks the best.", "significant": "A star marks a difference beyond noise."}

GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau"
COMMANDS = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # or the `\\` before them takes them for its own
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "³": "$^3$",
    "−": "$-$",
    **{letter: letter for letter in "ßæÆøØœŒłŁ–—‘’“”…"},
    **{
        mark: f"$\\{name}$"
        for mark, name in zip("±×·≤≥→Δ", ["pm", "times", "cdot", "le", "ge", "to", "Delta"], strict=True)
    },
    **{chr(ord("α") + number): f"$\\{name}$" for number, name in enumerate(GREEK.split()) if name != "o"},
}
COMBINING_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
ACCENTS = dict(zip(COMBINING_MARKS, "`'^~=u.\"rHvc", strict=True))


def to_latex(blocks: Iterable[Block], name: str = "advcoref") -> str:
    """The tables among `blocks`, without the paragraphs. Each is labelled by `name` and its title."""
    floats, labels = [], Counter[str]()
    for table in (block for block in blocks if isinstance(block, Table)):
        label = re.sub("[^a-z0-9]+", "-", f"{name} {table.title.partition('. ')[0]}".lower())[:60].strip("-")
        for caption, body, is_wide in _parts(table):
            labels[label] += 1
            numbered = label if labels[label] == 1 else f"{label}:{labels[label]}"
            floats.append(_float("table*" if is_wide else "table", body, caption, numbered))
    room = [rf"\extrafloats{{{len(floats)}}}"] * (len(floats) > WAITING_FLOATS // 2)
    return "\n\n".join([PREAMBLE, *room, *floats]) + "\n"


def _float(environment: str, tabular: str, caption: str, label: str) -> str:
    # Widths are only estimated here, and templates differ, so a table that is still too wide is shrunk.
    return rf"""\begin{{{environment}}}[tp]
\centering\small\setlength{{\tabcolsep}}{{4pt}}
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
{tabular}}}
\caption{{{caption}}}
\label{{tab:{label}}}
\end{{{environment}}}"""


def _parts(table: Table) -> Iterator[tuple[str, str, bool]]:
    """Each float's caption and tabular, and whether it spans both columns."""
    title = _escaped((table.title or table.header[0]).removesuffix("."))
    pieces = [piece for columns in _column_groups(table) for piece in _row_groups(table, columns)]
    for number, piece in enumerate(pieces):
        cells = [cell for row in piece.rows for cell in row]
        marks = [text for mark, text in MARK_MEANINGS.items() if any(getattr(cell, mark) for cell in cells)]
        widths = _widths(piece)
        caption = " ".join([f"{title}{' (continued)' * bool(number)}.", *marks])
        yield caption, _tabular(piece, widths), _total(widths) > 1.2 * COLUMN_WIDTH


def _widths(table: Table) -> list[int]:
    """Each column's width. Headers wrap, and so does a cell that would take a third of the page."""
    widths = []
    for column, header in enumerate(table.header):
        texts = [*header.split(), *(row[column].text for row in table.rows)]
        widths.append(min(PAGE_WIDTH // 3, max(1, len(header) // 3, *map(len, texts))))
    return widths


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + COLUMN_GAP * len(widths)


def _column_groups(table: Table) -> Iterator[list[int]]:
    """The columns of each part of a table that is wider than a page. Each part repeats the labels."""
    widths, labels = _widths(table), list(range(table.labels))
    group = labels
    for column in range(table.labels, len(widths)):
        if group != labels and _total([widths[n] for n in (*group, column)]) > 1.2 * PAGE_WIDTH:
            yield group
            group = labels
        group = [*group, column]
    yield group


def _row_groups(table: Table, columns: Sequence[int]) -> Iterator[Table]:
    header, widths = [table.header[column] for column in columns], _widths(table)
    rows, lines = list[list[Cell]](), 0
    for row in table.rows:
        height = max(1, *(ceil(len(row[column].text) / widths[column]) for column in columns))
        if rows and lines + height > MOST_LINES:
            yield Table(table.title, header, rows, table.labels)
            rows, lines = [], 0
        rows.append([row[column] for column in columns])
        lines += height
    yield Table(table.title, header, rows, table.labels)


def _tabular(table: Table, widths: Sequence[int]) -> str:
    alignments = "l" * table.labels + "r" * (len(table.header) - table.labels)

    def write(cell: Cell, column: int, anchor: str) -> str:
        lines = [_escaped(line) for line in textwrap.wrap(" ".join(cell.text.split()), widths[column])]
        if alignments[column] == "r" and anchor == "t":
            lines = [re.sub(r"(?<!\w)-(?=\d)", "$-$", line) for line in lines]
        text = r"\\".join(lines)
        if len(lines) > 1:
            text = rf"\begin{{tabular}}[{anchor}]{{@{{}}{alignments[column]}@{{}}}}{text}\end{{tabular}}"
        return (rf"\textbf{{{text}}}" if cell.best else text) + r"\rlap{$^{*}$}" * cell.significant

    def line(row: Iterable[Cell], anchor: str = "t") -> str:
        return " & ".join(write(cell, column, anchor) for column, cell in enumerate(row)) + r" \\"

    head = [rf"\begin{{tabular}}{{{alignments}}}", r"\toprule", line(map(Cell, table.header), "b")]
    return "\n".join([*head, r"\midrule", *map(line, table.rows), r"\bottomrule", r"\end{tabular}"])


def _escaped(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", printable(" ".join(text.split())))))


def _character(character: str) -> str:
    if character in COMMANDS or character.isascii():
        return COMMANDS.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    if parts[0] in string.ascii_letters and parts[1:] in ACCENTS:
        return f"\\{ACCENTS[parts[1:]]}{{{parts[0]}}}"
    # XeLaTeX and LuaLaTeX have the letter. pdfLaTeX would stop.
    return rf"\ifdefined\Umathchar {character}\else?\fi{{}}"
