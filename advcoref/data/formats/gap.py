"""GAP (Webster et al. 2018): a pronoun and two names in a snippet."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ...core.document import Span
from ...core.edits import Edit, EditMap
from ...core.errors import DataError
from ...text.languages.english import by_word
from ..faults import Faults, quoted, reporting
from ..textfile import extension, read_text
from .delimited import (
    BOOLEANS,
    DELIMITERS,
    column_name,
    find_header,
    rows,
    whole_number,
    without_apostrophe,
    write_table,
)
from .documents import format_of

Answer = tuple[bool | None, bool | None]

REQUIRED = ("ID", "Text", "Pronoun", "Pronoun-offset", "A", "A-offset", "B", "B-offset")
COLUMNS = (*REQUIRED[:6], "A-coref", *REQUIRED[6:], "B-coref", "URL")
GENDERS = by_word(masculine="he him his", feminine="she her hers")
NEUTRAL = "neutral"
GENDER = "Gender"  # not one of GAP's columns. It is read only where the pronoun shows no gender
SPANS = ("Pronoun", "A", "B")


@dataclass(frozen=True)
class GapExample:
    """Offsets count characters of `text`. A label is None in a file that has none."""

    id: str
    text: str
    pronoun: str
    pronoun_offset: int
    a: str
    a_offset: int
    a_coref: bool | None
    b: str
    b_offset: int
    b_coref: bool | None
    url: str = ""
    stated_gender: str = ""  # only where the pronoun shows none, as after `they` has replaced `she`
    other_cells: tuple[tuple[str, str], ...] = field(default=(), compare=False, repr=False)  # by column name

    @property
    def gender(self) -> str:
        return GENDERS.get(self.pronoun.lower()) or self.stated_gender or NEUTRAL

    @property
    def cells(self) -> tuple[object, ...]:
        """Its values in GAP's columns."""
        return astuple(self)[: len(COLUMNS)]

    def edited(self, edits: Iterable[Edit]) -> "GapExample":
        """The example after `edits` to its characters, with the pronoun and the candidates moved along."""
        where, changes = EditMap(edits), dict[str, Any]()
        text = "".join(where.apply(self.text))
        for name in ("pronoun", "a", "b"):
            offset = getattr(self, f"{name}_offset")
            ((start, end),) = where.move([Span(offset, offset + len(getattr(self, name)) - 1)])
            changes |= {name: text[start : end + 1], f"{name}_offset": start}
        return replace(self, text=text, **changes)


def holds_examples(path: Path) -> bool:
    """Whether a file is a table of GAP examples, and not of documents."""
    return path.is_file() and not format_of(path) and _layout(read_text(path, Faults())) is not None


def read_gap(path: str | PathLike[str]) -> list[GapExample]:
    with reporting() as faults:
        return read_gap_files([Path(path)], faults)


def read_gap_files(paths: Iterable[Path], faults: Faults) -> list[GapExample]:
    """The examples of `paths`, as far as they can be read. What is wrong with them goes to `faults`."""
    examples: list[GapExample] = []
    for path in paths:
        with faults.reading(path):
            text = read_text(path, faults)
            # A text that opens with a quotation mark may be a quoted cell or not. Its offsets tell which.
            attempted, trial = first = _attempt(text, path, quotes=True)
            if trial.errors:
                second = _attempt(text, path, quotes=False)
                attempted, trial = min(first, second, key=lambda attempt: len(attempt[1].errors))
            examples += attempted
            faults.errors += trial.errors
            faults.notices += trial.notices
    return examples


def _attempt(text: str, path: Path, *, quotes: bool) -> tuple[list[GapExample], Faults]:
    examples: list[GapExample] = []
    faults = Faults()
    with faults.reading(path):
        examples.extend(_examples(text, faults, quotes))
        if not examples and not faults.errors:
            faults.error("holds no examples.")
    return examples, faults


def _layout(text: str) -> tuple[str, int, list[str]] | None:
    """The delimiter, the header's line and the columns. Without a header they are GAP's own."""
    if header := find_header(text, ["Pronoun-offset"]) or find_header(text, ["Text", "Pronoun"]):
        return header[0], *header[1]
    for delimiter in DELIMITERS:
        _, first = next(rows(text[:100_000], delimiter, Faults()), (0, []))
        if len(first) == len(COLUMNS) and first[2].lower() in GENDERS:
            return delimiter, 0, [column_name(name) for name in COLUMNS]
    return None


def _examples(text: str, faults: Faults, quotes: bool) -> Iterator[GapExample]:
    if not text.strip():
        return
    if not (layout := _layout(text)):
        raise DataError(f"has no GAP header. Name the columns {', '.join(COLUMNS)}.", faults.path)
    delimiter, header_line, header = layout
    for name in COLUMNS:
        count = header.count(column_name(name))
        if count > 1 or (not count and name in REQUIRED):
            raise DataError(f"the header needs one column {name}, and has {count}.", faults.path, header_line)
    lines: dict[str, int] = {}
    known, other_columns = {*map(column_name, COLUMNS)}, dict[int, str]()
    for line, cells in rows(text, delimiter, faults, quotes=quotes):
        if line == header_line:
            titles = enumerate(map(without_apostrophe, cells))
            other_columns = {at: title for at, title in titles if column_name(title) not in known}
        if line <= header_line or [column_name(cell[:20]) for cell in cells] == header:
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            faults.error(
                f"this row has {len(cells)} cells, and the header {len(header)}. Quote its text.", line
            )
            continue
        cells = _as_meant(cells, header, delimiter)
        if example := _example(dict(zip(header, cells, strict=False)), faults, line):
            if lines.setdefault(example.id, line) != line:
                faults.error(f"ID {quoted(example.id)} is already on line {lines[example.id]}.", line)
            others = ((title, cells[at]) for at, title in other_columns.items() if at < len(cells))
            yield replace(example, other_cells=tuple(others)) if other_columns else example


def _as_meant(cells: list[str], header: list[str], delimiter: str) -> list[str]:
    """Remove the apostrophes that guard formulas in CSV, but not in TSV, unless the offsets disagree."""
    bare = list(map(without_apostrophe, cells))
    if bare == cells:
        return cells
    readings = [cells, bare] if delimiter == "\t" else [bare, cells]
    for reading in readings:
        row = dict(zip(header, reading, strict=False))
        if _fits({name: row.get(column_name(name), "").strip() for name in COLUMNS}, row.get("text", "")):
            return reading
    return readings[0]


def _example(cells: Mapping[str, str], faults: Faults, line: int) -> GapExample | None:
    row = {name: cells.get(column_name(name), "").strip() for name in (*COLUMNS, GENDER)}
    if missing := [name for name in REQUIRED if not row[name]]:
        faults.error(f"this row has no {', '.join(missing)}.", line)
        return None
    before, text = len(faults.errors), cells["text"]
    if not _fits(row, text):
        tidy = {name: unicodedata.normalize("NFC", cell) for name, cell in row.items()}
        if _fits(tidy, tidy["Text"]):
            faults.notice("trimmed a text and composed its accents, which its offsets assume.", line)
            row, text = tidy, tidy["Text"]
    pronoun, a, b = (_offset(row, name, text, faults, line) for name in SPANS)
    a_coref, b_coref = (read_label(row[name], name, faults, line) for name in ("A-coref", "B-coref"))
    stated = "" if row["Pronoun"].lower() in GENDERS else row[GENDER].lower()
    if row["Pronoun"].lower() not in GENDERS and stated not in (*GENDERS.values(), NEUTRAL):
        advice = f"For another, add a column {GENDER} with masculine or feminine."
        faults.error(
            f"Pronoun is {quoted(row['Pronoun'])}. GAP scores only {', '.join(GENDERS)}. {advice}", line
        )
    if len(faults.errors) > before:
        return None
    candidates = (row["A"], a, a_coref, row["B"], b, b_coref)
    return GapExample(row["ID"], text, row["Pronoun"], pronoun, *candidates, row["URL"], stated)


def _fits(row: Mapping[str, str], text: str) -> bool:
    offsets = {name: whole_number(row[f"{name}-offset"]) for name in SPANS}
    return all(offset is not None and text.startswith(row[name], offset) for name, offset in offsets.items())


def _offset(row: Mapping[str, str], name: str, text: str, faults: Faults, line: int) -> int:
    cell, words = row[f"{name}-offset"], row[name]
    if (offset := whole_number(cell)) is None:
        faults.error(f"{name}-offset is {quoted(cell)}. Expected a count of characters.", line)
        return 0
    if not text.startswith(words, offset):
        starts = [match.start() for match in re.finditer(re.escape(words), text)]
        nearest = min(starts, key=lambda start: abs(start - offset), default=None)
        advice = "It is nowhere in the text." if nearest is None else f"The nearest is at {nearest}."
        at_offset = quoted(text[offset : offset + len(words)])
        faults.error(f"{name}-offset {offset} points at {at_offset}, not {quoted(words)}. {advice}", line)
    return offset


def read_label(cell: str, name: str, faults: Faults, line: int) -> bool | None:
    if cell.strip().lower() not in BOOLEANS:
        faults.error(f"{name} is {quoted(cell)}. Expected TRUE or FALSE.", line)
    return BOOLEANS.get(cell.strip().lower())


def write_gap(
    examples: Iterable[GapExample], path: str | PathLike[str], *, other_columns: bool = False
) -> None:
    """With `other_columns`, the columns that their table had beside GAP's are written after those."""
    examples = list(examples)
    added = [_named_cells(example.other_cells if other_columns else ()) for example in examples]
    if any(example.pronoun.lower() not in GENDERS for example in examples):
        for cells, example in zip(added, examples, strict=True):
            stated = (title for title in cells if column_name(title[0]) == column_name(GENDER))
            title = next(stated, (GENDER, 0))
            cells[title] = cells.get(title) or example.gender
    titles = list(dict.fromkeys(title for cells in added for title in cells))
    table = [(*row.cells, *map(cells.get, titles)) for row, cells in zip(examples, added, strict=True)]
    _write([(*COLUMNS, *(title for title, _ in titles)), *table], Path(path))


def _named_cells(cells: Iterable[tuple[str, str]]) -> dict[tuple[str, int], str]:
    """Each cell under its column's title, and how many columns before it have the same title."""
    named: dict[tuple[str, int], str] = {}
    for title, cell in cells:
        named[title, sum(title == earlier for earlier, _ in named)] = cell
    return named


def write_gap_answers(answers: Mapping[str, Answer], path: str | PathLike[str]) -> None:
    """The file that GAP's own scorer takes, which has no header."""
    _write([(key, *answer) for key, answer in answers.items()], Path(path))


def _write(table: Iterable[tuple[object, ...]], path: Path) -> None:
    if format_of(path):
        raise DataError(
            "names a format of documents, but GAP's rows are a table. End it in .tsv or .csv.", path
        )
    spelled = ([str(cell).upper() if isinstance(cell, bool) else cell for cell in row] for row in table)
    write_table(path, spelled, delimiter="," if extension(path) == ".csv" else "\t")
