"""The files that `advcoref predict` reads: raw text, JSON Lines of texts or dialogues, or any corpus."""

import io
import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..core.document import Document
from ..core.errors import AdvcorefError, DataError
from ..data.faults import Faults, quoted
from ..data.formats import jsonlines, read_documents
from ..data.formats.documents import SIGNS, document_files, files_under, format_of, holds_documents
from ..data.formats.label_studio import is_task
from ..data.formats.other_fields import WORD_OFFSETS
from ..data.textfile import bare_name, extension, read_stream, read_text
from ..data.validation import default_key, validated
from .inputs import join_turns

STDIN = "stdin"
ANSWERED = ("text", WORD_OFFSETS, "clusters", "predicted_clusters")  # fields that a prediction replaces

OnError = Callable[[DataError], None]  # may raise it, or let the rest be read


class Input(NamedTuple):
    file: str
    doc_key: str
    content: str | Document
    speakers: Any = None  # `speakers` and `mentions` are passed on to `predict`
    mentions: Any = None
    others: Mapping[str, Any] = {}  # a record's other fields
    line: int | None = None


def read_file(path: Path, language: str, on_error: OnError) -> Iterator[Input]:
    """A file is raw text unless its extension, or its beginning with a JSON object, says otherwise."""
    try:
        if path.is_dir():
            yield from _read_folder(path, language, on_error)
        elif holds_documents(path) and format_of(path) != "jsonl":
            documents = read_documents(path, language=language, identity=[""])  # its chains are not used
            yield from (Input(str(path), document.doc_key, document) for document in documents)
        else:
            yield from _parse(read_text(path, keep_line_ends=True), path, bare_name(path), language, on_error)
    except DataError as error:
        on_error(error)


def read_stdin(raw: bytes, language: str, on_error: OnError) -> Iterator[Input]:
    text = read_stream(io.BufferedReader(io.BytesIO(raw)), Path(STDIN), keep_line_ends=True)
    return _parse(text, Path(STDIN), STDIN, language, on_error)


def _read_folder(folder: Path, language: str, on_error: OnError) -> Iterator[Input]:
    """Read a folder's corpus files, or if it has none its .txt files, named by their paths in it."""
    files = files_under(folder)
    texts = [file for file in files if extension(file) == ".txt"]
    if not texts or any(holds_documents(file) and extension(file) != ".json" for file in files):
        for file in document_files(folder):
            yield from read_file(file, language, on_error)
        return
    for file in texts:
        key = (file.parent.relative_to(folder) / bare_name(file)).as_posix()
        for given in read_file(file, language, on_error):
            yield given._replace(doc_key=key) if given.line is None else given


def _parse(text: str, path: Path, name: str, language: str, on_error: OnError) -> Iterator[Input]:
    if not (format_of(path) or SIGNS["jsonl"].match(text)):
        for kind in ("conll", "conllu"):
            if SIGNS[kind].match(text):  # read as prose, its columns would give nonsense
                raise DataError(f"holds CoNLL columns. Give it as a file whose name ends in .{kind}.", path)
        yield Input(str(path), name, text)
        return
    faults = Faults(path=path, on_error=on_error)
    lines = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
    for position, (line, record) in enumerate(jsonlines.records(lines, faults)):
        record_faults = Faults(path=path, notices=faults.notices)
        try:
            inputs = list(_read_record(record, default_key(name, position), line, record_faults, language))
        except AdvcorefError as error:
            record_faults.error(error.message if isinstance(error, DataError) else str(error), line)
        if record_faults.errors:
            on_error(record_faults.errors[0])
        else:
            yield from inputs
    faults.settle()


def _read_record(record: Any, default: str, line: int, faults: Faults, language: str) -> Iterator[Input]:
    fields = record if isinstance(record, dict) else {}
    # JSON has no NaN, though Python writes it.
    others = json.loads(
        json.dumps({k: v for k, v in fields.items() if k not in ANSWERED}), parse_constant=lambda _: None
    )
    blank = Input(
        str(faults.path),
        str(jsonlines.record_key(fields, default)),
        "",
        None,
        fields.get("mentions"),
        others,
        line,
    )
    if jsonlines.has_words(fields) or is_task(fields):
        if fields.get("text") is not None and WORD_OFFSETS not in fields:
            faults.notice("read a record's words, and ignored its `text`.", line)
        unlabelled = {
            name: value for name, value in fields.items() if not jsonlines.CHAINS_BY_ANOTHER_NAME.search(name)
        }
        for document in jsonlines.read_record(unlabelled, default, "clusters", line, faults, language):
            yield blank._replace(
                doc_key=document.doc_key, content=validated(document, faults, line, repair=True)
            )
        return
    if fields.get("genre"):
        faults.notice("ignored `genre` beside `text`. To use it, give the record as `sentences`.", line)
    if fields.get("turns") is not None:
        if fields.get("text") is not None or fields.get("speakers") is not None:
            raise DataError("`turns` have their own text and speakers. Give no others beside them.")
        text, speakers = join_turns(fields["turns"])
        yield blank._replace(content=text, speakers=speakers)
    elif isinstance(fields.get("text"), str):
        yield blank._replace(content=fields["text"], speakers=fields.get("speakers"))
    else:
        raise DataError(f"expected an object whose `text` is a string, but found {quoted(record)}.")
