"""Texts that come in rows: a DataFrame, a Dataset, a dict of columns, or any iterable of dicts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import chain, islice
from statistics import fmean
from typing import Any, NamedTuple

from ..core.errors import AdvcorefError
from ..data.faults import quoted
from .inputs import split_document
from .turns import is_chat, join_turns

TEXT_COLUMNS = ("text", "messages", "turns", "sentences")  # the first of these that a table has is read
SAMPLE_ROWS = 20
PROSE_WORDS = 4  # in a cell, on average


class Row(NamedTuple):
    source: Any  # what `locate` takes
    fields: Mapping[str, Any]


def choose_column(sample: Sequence[Mapping[Any, Any]], wanted: str | None, option: str) -> Any:
    """The column that has the texts: the `wanted` one, else one of TEXT_COLUMNS, else the only one of prose.

    Args:
        sample: the first rows.
        option: how the user names a column, for the error.
    """
    columns = list(sample[0])
    if wanted in columns:
        return wanted
    by_name = {str(column).strip().lower(): column for column in reversed(columns)}
    for name in TEXT_COLUMNS if wanted is None else [str(wanted).strip().lower()]:
        is_scalar = name in by_name and isinstance(sample[0][by_name[name]], str | int | float)
        if name in by_name and (wanted is not None or name == "text" or not is_scalar):
            return by_name[name]
    listed = f"Name one with {option}: {', '.join(map(quoted, columns[:30]))}."
    if wanted is not None:
        raise AdvcorefError(f"There is no column {wanted!r}. {listed}")
    prose = [name for name in columns if len(columns) == 1 or _is_prose([row.get(name) for row in sample])]
    if len(prose) != 1:
        raise AdvcorefError(f"It is not clear which column has the text. {listed}")
    return prose[0]


def _is_prose(cells: Sequence[Any]) -> bool:
    lengths = [len(cell.split(maxsplit=50)) for cell in cells if isinstance(cell, str) and cell.strip()]
    return bool(lengths) and fmean(lengths) >= PROSE_WORDS


def as_items(texts: Any, column: str | None) -> tuple[Iterable[Any], bool]:
    """What `predict` was given as an iterable of texts or rows, and whether it is a single one."""
    if hasattr(texts, "columns") and hasattr(texts, "iloc"):  # a DataFrame, which iterates over its names
        return texts.to_dict("records"), False
    if hasattr(texts, "iloc"):  # a Series
        return [_source(cell) for cell in texts], False
    if is_chat(texts) and column is None:
        return [join_turns(texts)], True
    if not isinstance(texts, Mapping):
        is_one = isinstance(texts, str | bytes) or not isinstance(texts, Iterable)
        return [texts] if is_one else texts, is_one
    columns = dict(texts)
    if any(hasattr(split, "column_names") for split in columns.values()):
        raise AdvcorefError(f"This holds several splits. Pass one, such as data[{next(iter(columns))!r}].")
    if columns and all(map(_is_column, columns.values())):
        if len({len(cells) for cells in columns.values()}) > 1:
            raise AdvcorefError("The columns differ in length. Pass the one that has the texts.")
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)], False
    if column is None and not {str(name).lower() for name in columns}.intersection(TEXT_COLUMNS):
        raise AdvcorefError(
            "A dict must be columns, or one record with a `text`. "
            "Name its text with text_column=, or pass list(texts.values())."
        )
    return [columns], True


def _is_column(cells: object) -> bool:
    return isinstance(cells, Sized) and not (isinstance(cells, str | Mapping) or is_chat(cells))


def read_rows(items: Iterable[Any], wanted: str | None) -> Iterator[Row]:
    """Each item's text, and if it is a dict its other fields. Plain texts are not read ahead."""
    remaining = iter(items)
    for first in remaining:
        if not isinstance(first, Mapping):
            if wanted is not None:
                raise AdvcorefError(f"text_column is for a table, and {quoted(first)} is no row of one.")
            yield Row(join_turns(first) if is_chat(first) else first, {})
            continue
        is_plain = wanted is not None or "text" in first
        sample = [first, *islice(remaining, 0 if is_plain else SAMPLE_ROWS)]
        column = choose_column([row for row in sample if isinstance(row, Mapping)], wanted, "text_column=")
        for position, row in enumerate(chain(sample, remaining)):
            if not (isinstance(row, Mapping) and column in row):
                raise AdvcorefError(f"The row at position {position} has no {column!r}: {quoted(row)}.")
            yield Row(_source(row[column], column), {name: row[name] for name in row if name != column})


def _source(cell: Any, column: object = None) -> Any:
    """A missing text is an empty one, so that the predictions stay in step with the rows."""
    if cell is None or (isinstance(cell, float) and cell != cell) or type(cell).__name__ == "NAType":
        return ""
    if isinstance(cell, str) or not isinstance(cell, Iterable):
        return cell
    items = list(cell)
    return join_turns(items) if column == "turns" or is_chat(items) else split_document(items)
