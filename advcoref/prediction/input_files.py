"""The files that `advcoref predict` reads: raw text, JSON Lines of texts or dialogues, or any corpus."""

import gzip
import io
import json
import logging
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import AdvcorefError, DataError
from ..data.faults import Faults, quoted
from ..data.formats import jsonlines, read_documents
from ..data.formats.cluster_fields import NAMED_AS_CHAINS
from ..data.formats.documents import SIGNS, document_files, files_under, format_of, holds_documents
from ..data.formats.label_studio import is_task
from ..data.formats.other_fields import WORD_OFFSETS
from ..data.textfile import bare_name, extension, read_lines, read_stream, read_text, split_lines
from ..data.validation import default_key, validated
from .inputs import LocatedText, join_turns, locate
from .record_streams import OnError, decode_lines, stream_records

log = logging.getLogger(__name__)

STDIN = Path("stdin")
ANSWERED = ("text", WORD_OFFSETS, "clusters", "predicted_clusters")  # fields that a prediction replaces


class Input(NamedTuple):
    file: str
    doc_key: str
    located: LocatedText
    others: Mapping[str, Any] = {}  # a record's other fields
    line: int | None = None


def read_file(path: Path, language: str, on_error: OnError) -> Iterator[Input]:
    """A file is raw text unless its extension, or its beginning with a JSON object, says otherwise."""
    try:
        if path.is_dir():
            yield from _read_folder(path, language, on_error)
        elif holds_documents(path) and format_of(path) != "jsonl":
            documents = read_documents(path, language=language, identity=[""])  # its chains are not used
            yield from (
                Input(str(path), document.doc_key, locate(document, language)) for document in documents
            )
        else:
            yield from _read_text_or_records(path, language, on_error)
    except DataError as error:
        on_error(error)


def read_stdin(stream: Any, language: str, on_error: OnError) -> Iterator[Input]:
    """`stream` is binary."""
    stream = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
    try:
        if _holds_utf8_records(stream.peek(), STDIN):
            yield from _read_records(decode_lines(stream, STDIN, on_error), STDIN, language, on_error)
        else:
            yield from _parse(read_stream(stream, STDIN, keep_line_ends=True), STDIN, language, on_error)
    except DataError as error:
        on_error(error)


def _read_text_or_records(path: Path, language: str, on_error: OnError) -> Iterator[Input]:
    try:
        with path.open("rb") as file:
            stream: Any = gzip.GzipFile(fileobj=file) if file.peek().startswith(b"\x1f\x8b") else file
            if _holds_utf8_records(stream.peek(400), path):
                yield from _read_records(decode_lines(stream, path, on_error), path, language, on_error)
            elif format_of(path):
                yield from _read_records(read_lines(path), path, language, on_error)
            else:  # a pipe cannot be opened twice
                read = partial(read_stream, file) if stream is file else read_text
                yield from _parse(read(path, keep_line_ends=True), path, language, on_error)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError("is a damaged or incomplete gzip file. Fetch it again.", path) from error
    except OSError as error:
        raise DataError(f"cannot be read: {error.strerror}.", path) from error


def _holds_utf8_records(head: bytes, path: Path) -> bool:
    is_named_so = format_of(path) == "jsonl" and b'{"' in head and b"\0" not in head
    return is_named_so or bool(SIGNS["jsonl"].match(head.decode("utf-8-sig", "replace")))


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


def _parse(text: str, path: Path, language: str, on_error: OnError) -> Iterator[Input]:
    if SIGNS["jsonl"].match(text):
        lines = split_lines(text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n"))
        yield from _read_records(lines, path, language, on_error)
        return
    for kind in ("conll", "conllu"):
        if SIGNS[kind].match(text):  # read as prose, its columns would give nonsense
            raise DataError(f"holds CoNLL columns. Give it as a file whose name ends in .{kind}.", path)
    try:
        located = locate(text, language)
    except AdvcorefError as error:
        raise DataError(f"in {bare_name(path)!r}: {error}", path) from error
    yield Input(str(path), bare_name(path), located)


def _read_records(lines: Iterable[str], path: Path, language: str, on_error: OnError) -> Iterator[Input]:
    name, noticed = bare_name(path), set()
    for position, (line, record) in enumerate(stream_records(lines, path, on_error)):
        faults = Faults(path=path)
        try:
            inputs = list(_read_record(record, default_key(name, position), line, faults, language))
        except AdvcorefError as error:
            faults.error(error.message if isinstance(error, DataError) else str(error), line)
        for notice in faults.notices:
            if notice.message not in noticed:  # a million records may all have the same flaw
                noticed.add(notice.message)
                log.warning("%s", notice)
        if faults.errors:
            on_error(faults.errors[0])
        else:
            yield from inputs


def _read_record(record: Any, default: str, line: int, faults: Faults, language: str) -> Iterator[Input]:
    fields = record if isinstance(record, dict) else {}
    kept = {name: value for name, value in fields.items() if name not in ANSWERED}
    others = json.loads(
        json.dumps(kept), parse_constant=lambda _: None
    )  # Python writes NaN, which JSON lacks
    file, mentions = str(faults.path), fields.get("mentions")
    if jsonlines.has_words(fields) or is_task(fields):
        if fields.get("text") is not None and WORD_OFFSETS not in fields:
            faults.notice("read a record's words, and ignored its `text`.", line)
        unlabelled = {name: value for name, value in fields.items() if not NAMED_AS_CHAINS.search(name)}
        for document in jsonlines.read_record(unlabelled, default, "clusters", line, faults, language):
            located = locate(validated(document, faults, line, repair=True), language, None, mentions)
            yield Input(file, document.doc_key, located, others, line)
        return
    if fields.get("genre"):
        faults.notice("ignored `genre` beside `text`. To use it, give the record as `sentences`.", line)
    text, speakers = fields.get("text"), fields.get("speakers")
    if fields.get("turns") is not None:
        if text is not None or speakers is not None:
            raise DataError("`turns` have their own text and speakers. Give no others beside them.")
        text, speakers = join_turns(fields["turns"])
    elif not isinstance(text, str):
        raise DataError(f"expected an object whose `text` is a string, but found {quoted(record)}.")
    key = str(jsonlines.record_key(fields, default))
    yield Input(file, key, locate(text, language, speakers, mentions), others, line)
