"""Tables as Markdown and CSV. Every text is escaped."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..core.errors import printable
from ..core.tables import Block, Cell, Table
from ..data.formats.delimited import as_text

_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>|&~$#!]")


def to_markdown(blocks: Iterable[Block]) -> str:
    written = (_markdown(block) if isinstance(block, str) else _markdown_table(block) for block in blocks)
    return "\n\n".join(written) + "\n"


def _markdown_table(table: Table) -> str:
    def write(cell: Cell) -> str:
        text = _markdown(cell.text)
        return (f"**{text}**" if cell.best else text) + r" \*" * cell.significant

    rule = [":--" if column < table.labels else "--:" for column in range(len(table.header))]
    rows = [map(_markdown, table.header), rule, *(map(write, row) for row in table.rows)]
    return f"**{_markdown(table.title)}**\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def to_csv(rows: Sequence[Mapping[str, Any]], header: Iterable[str] = ()) -> str:
    """The `header` is by default the first row's keys. A formula gets an apostrophe before it."""

    def inert(value: object) -> object:
        return as_text(printable(value)) if isinstance(value, str) else value

    stream = io.StringIO()
    csv.writer(stream).writerows([map(inert, header or rows[0]), *(map(inert, row.values()) for row in rows)])
    return stream.getvalue()


def _markdown(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", printable(" ".join(text.split())))
