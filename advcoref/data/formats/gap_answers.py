"""Reads a system's answers to GAP: for each ID, whether the pronoun refers to A, and to B."""

import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from ...core.errors import DataError
from ..faults import Faults, quoted, reporting
from ..textfile import read_text
from .cluster_fields import NAMED_AS_PREDICTION
from .delimited import BOOLEANS, DELIMITERS, column_name, find_header, rows, without_apostrophe
from .gap import Answer, read_label

# Three cells, parted by spaces or by at most one tab.
SPACED_ANSWER = re.compile(
    r"^(?![^\t\n]*+\t[^\t\n]*+\t) *([^\s,;|]+)[ \t]+([^\s,;|]+)[ \t]+([^\s,;|]+) *$", re.MULTILINE
)


def read_gap_answers(path: str | PathLike[str], columns: str | None = None) -> dict[str, Answer]:
    """Rows of ID, A and B, or a table with ID and two `columns`, by default A-coref and B-coref."""
    answers: dict[str, Answer] = {}
    with reporting(Path(path)) as faults:
        for line, (key, a, b) in _answer_rows(read_text(Path(path), faults), faults, columns):
            if key in answers:
                faults.notice(
                    "an ID is answered twice. As in GAP's own scorer, the first answer counts.", line
                )
            answers.setdefault(key, (read_label(a, "A", faults, line), read_label(b, "B", faults, line)))
        if not answers and not faults.errors:
            faults.error("holds no answers. Expected rows of ID, TRUE or FALSE for A, and the same for B.")
        del faults.errors[1:]  # `data check` takes no answers, so the message must not send anyone there
    return answers


def _answer_rows(text: str, faults: Faults, chosen: str | None) -> Iterator[tuple[int, list[str]]]:
    text = SPACED_ANSWER.sub(r"\1\t\2\t\3", text)
    delimiter, header_line, positions = max(DELIMITERS, key=text.count), 0, [0, 1, 2]
    layouts = [["id", "a", "b"], ["id", "acoref", "bcoref"]]
    if chosen:
        layouts = [["id", *map(column_name, chosen.split(","))]]
    for names in layouts:
        if header := find_header(text, names):
            delimiter, (header_line, columns) = header
            positions = [columns.index(name) for name in names]
            if not chosen and (others := list(filter(NAMED_AS_PREDICTION.search, columns))):
                advice = "Name two: --response-field A,B."
                message = f"the columns {quoted(others)} may hold the answers. {advice}"
                raise DataError(message, faults.path, header_line)
    if chosen and not (header_line and len(positions) == 3):
        raise DataError(f"has no header with ID and two columns {quoted(chosen)}.", faults.path)
    begun = bool(header_line)
    for line, cells in rows(text, delimiter, faults, quotes=delimiter != "\t" or '"\t' in text):
        if line <= header_line:
            continue
        begun = begun or any(BOOLEANS.get(cell.strip().lower()) is not None for cell in cells[1:3])
        if not begun:
            faults.notice("skipped a row above the first answer.", line)
        elif len(cells) <= max(positions):
            faults.error(f"expected ID, A and B, but found {quoted(cells)}.", line)
        else:
            key, a, b = (cells[column].strip() for column in positions)
            yield line, [key if delimiter == "\t" else without_apostrophe(key), a, b]
