"""The files that `advcoref predict` reads: raw text, JSON Lines of raw texts, or tokenised documents."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..data.faults import Faults, quoted, reporting
from ..data.formats import jsonlines, read_documents
from ..data.formats.documents import SIGNS, format_of
from ..data.textfile import bare_name, read_stream, read_text
from ..data.validation import default_key, validated
from ..document import Document
from ..errors import DataError

STDIN = "stdin"
NEED_WORDS = ("genre", *jsonlines.WORDS_NAMES)


class Input(NamedTuple):
    file: str
    doc_key: str
    content: str | Document
    speakers: Any = None  # these two as `predict` takes them
    mentions: Any = None


def read_file(path: Path) -> list[Input]:
    """A file is raw text unless its extension, or its beginning with a JSON object, says otherwise."""
    if path.is_dir() or format_of(path) not in (None, "jsonl"):
        return [Input(str(path), document.doc_key, document) for document in read_documents(path)]
    return _parse(read_text(path, keep_line_ends=True), path, bare_name(path))


def read_stdin(raw: bytes) -> list[Input]:
    text = read_stream(io.BufferedReader(io.BytesIO(raw)), Path(STDIN), keep_line_ends=True)
    return _parse(text, Path(STDIN), STDIN)


def _parse(text: str, path: Path, name: str) -> list[Input]:
    with reporting(path) as faults:
        if format_of(path) or SIGNS["jsonl"].match(text):
            lines = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
            return [Input(str(path), *row) for row in _records(lines, name, faults)]
        for kind in ("conll", "conllu"):
            if SIGNS[kind].match(text):  # read as prose, its columns would give nonsense
                raise DataError(f"holds CoNLL columns. Give it as a file whose name ends in .{kind}.", path)
        return [Input(str(path), name, text)]


def _records(text: str, name: str, faults: Faults) -> Iterator[tuple[str, str | Document, Any, Any]]:
    if not _holds_raw_texts(text, faults.path):
        parsed = jsonlines.parse(text, name, faults)
        records = (record for _, record in jsonlines.records(text, Faults()) if isinstance(record, dict))
        for (line, document), record in zip(parsed, records, strict=False):
            if record.get("text") is not None:
                faults.notice("read a record's words, and ignored its `text`.", line)
            yield (
                document.doc_key,
                validated(document, faults, line, repair=True),
                None,
                record.get("mentions"),
            )
        return
    for position, (line, record) in enumerate(jsonlines.records(text, faults)):
        if isinstance(record, dict) and isinstance(record.get("text"), str):
            keys = (record[key] for key in jsonlines.KEY_NAMES if record.get(key) not in (None, ""))
            for field in (field for field in NEED_WORDS if record.get(field)):
                faults.notice(
                    f"ignored `{field}` beside `text`. To use it, give all records as `sentences`.", line
                )
            key = str(next(keys, default_key(name, position)))
            yield key, record["text"], record.get("speakers"), record.get("mentions")
        else:
            faults.error(f"expected an object whose `text` is a string, but found {quoted(record)}.", line)


def _holds_raw_texts(text: str, path: Path | str | None) -> bool:
    """The first record that has words or a `text` decides for the whole file."""
    for _, record in jsonlines.records(text, Faults(path=path)):
        if isinstance(record, dict) and record.keys() & {"text", *jsonlines.WORDS_NAMES}:
            return record.keys().isdisjoint(jsonlines.WORDS_NAMES)
    return False
