"""Reads CSV and TSV a row at a time, as spreadsheets and programs save them."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from ..core.errors import AdvcorefError, DataError
from ..data import limits
from ..data.formats.delimited import DELIMITERS
from .record_streams import OnError
from .rows import SAMPLE_ROWS, choose_column

TABLES = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
SAMPLE_LINES = 200
NO_DELIMITER = "\x1f"

Cells = tuple[int, list[str]]  # a row's cells, after the line on which they begin


def names_column(line: str, column: str) -> bool:
    """Whether `line` is a header that has `column` among others."""
    headers = ([cell.strip(' "\r').lower() for cell in line.split(delimiter)] for delimiter in DELIMITERS)
    return any(
        len(cells) > 1 and column.lower() in cells and not any(map(_is_sentence, cells)) for cells in headers
    )


def read_table(
    lines: Iterable[str], path: Path, usual: str, wanted: str | None, on_error: OnError
) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Each row's line, the name of the column of texts, and the cells by column.

    Args:
        usual: the delimiter that the file's name suggests.
        wanted: the column of texts, if the user named it.
    """
    opening = list(islice(remaining := iter(lines), SAMPLE_LINES))
    shapes = {mark: _shape(list(_rows(opening, mark)), wanted or "text") for mark in (usual, *DELIMITERS)}
    delimiter = max(shapes, key=lambda mark: shapes[mark][0])
    _, titles, width = shapes[delimiter]
    delimiter = delimiter if width > 1 else NO_DELIMITER  # the commas of a single column need no quotes
    first = next(islice(_rows(opening, delimiter), titles, None), (0, []))[1]
    is_spaced = width > 1 and all(cell.startswith(" ") for cell in first[1:])  # as in `id, text`
    rows = islice(_rows(chain(opening, remaining), delimiter, is_spaced), titles, None)
    if not (sample := list(islice(rows, SAMPLE_ROWS))):
        raise DataError("has no rows.", path)
    header = sample[0][1]
    while width > 1 and not any("".join(cells[width - 1 :]).strip() for _, cells in sample):
        width -= 1  # each line ends in a delimiter
    if any(map(_is_sentence, header)) and wanted not in header and "text" not in map(str.lower, header):
        header = []  # the first row is data
    else:
        del sample[0]
    columns: list[str] = []
    for number, cell in enumerate([*header, *[""] * width][:width], 1):
        columns.append(name if (name := cell.strip()) and name not in columns else f"column_{number}")
    try:
        by_column = [dict(zip(columns, cells, strict=False)) for _, cells in sample]
        column = choose_column([dict.fromkeys(columns, ""), *by_column], wanted, "--text-column")
    except AdvcorefError as error:
        raise DataError(str(error), path) from error
    for line, cells in chain(sample, rows):
        if any(cells[len(columns) :]) or len(cells) <= columns.index(column):
            counts = f"this row has {len(cells)} cells, and the table has {len(columns)} columns."
            advice = f"Put a text that holds {delimiter!r} or a line break in quotes."
            on_error(DataError(f"{counts} {advice}", path, line))
        elif cells != header:  # as where files were joined
            yield line, column, dict.fromkeys(columns, "") | dict(zip(columns, cells, strict=False))


def _is_sentence(cell: str) -> bool:
    return len(words := cell.split()) > 7 or (len(words) > 1 and words[-1].endswith((".", "!")))


def _shape(rows: list[Cells], column: str) -> tuple[tuple[bool, int, bool], int, int]:
    """How well a delimiter fits, the number of title rows above the table, and the table's width."""
    widths = Counter(len(cells) for _, cells in rows)
    for number, (_, cells) in enumerate(rows[:SAMPLE_ROWS]):
        if column.lower() in (cell.strip().lower() for cell in cells):
            return (True, widths[len(cells)] * (len(cells) > 1), True), number, len(cells)
    width, count = widths.most_common(1)[0] if rows else (1, 0)
    full = (at for at, (_, cells) in enumerate(rows) if len(cells) == width and sum(map(bool, cells)) > 1)
    titles = next(full, 0)
    # Commas in one column of prose split most rows, but leave no header above them.
    if titles and len(rows[0][1]) == 1 and any(map(_is_sentence, rows[titles][1])):
        return (False, 0, False), 0, 1
    return (False, count * (width > 1), width > 1), titles, width


def _rows(lines: Iterable[str], delimiter: str, is_spaced: bool = False) -> Iterator[Cells]:
    """The rows that are not blank. In one whose quotes do not pair up, as in plain TSV, they are text."""
    remaining, unread, taken, number = iter(lines), deque[str](), list[str](), 1

    def feed() -> Iterator[str]:
        while (line := unread.popleft() if unread else next(remaining, None)) is not None:
            taken.append(line)
            yield f"{line}\n"

    while True:
        limit = csv.field_size_limit(limits.LINE_CHARACTERS)  # a global setting, which other readers rely on
        try:
            reader = csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=is_spaced)
            cells = next(reader, None)
        except csv.Error:
            unread.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = taken[0].split(delimiter)
        finally:
            csv.field_size_limit(limit)
        if cells is None:
            return
        if any(map(str.strip, cells)):
            yield number, cells
        number += len(taken)
        taken.clear()
