"""The files that `advcoref predict` reads: raw text, JSON Lines, CSV and TSV, or any corpus."""

import gzip
import io
import json
import logging
import re
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import AdvcorefError, DataError
from ..data.faults import Faults, quoted
from ..data.formats import jsonlines, read_documents, webanno
from ..data.formats.cluster_fields import NAMED_AS_CHAINS
from ..data.formats.documents import SIGNS, document_files, files_under, format_of, holds_documents
from ..data.formats.label_studio import is_task
from ..data.formats.other_fields import WORD_OFFSETS
from ..data.textfile import ARCHIVES, bare_name, extension, read_lines, read_stream, read_text, split_lines
from ..data.validation import default_key, validated
from .inputs import LocatedText, locate
from .markup import SUFFIXES
from .record_streams import OnError, decode_lines, stream_records
from .table_files import TABLES, names_column, read_table
from .turns import is_chat, join_chunks, join_turns

log = logging.getLogger(__name__)

STDIN = Path("stdin")
HEAD_BYTES = 2**16  # enough to tell records from prose, if the first line does not
TEXTS = (".txt", *SUFFIXES)
ANSWERED = ("text", WORD_OFFSETS, "clusters", "predicted_clusters")  # fields that a prediction replaces
EARLIER_ANSWER = ("calibrated", "chains", "resolved_text", "resolved_parts", "edits", "entity_summaries")
RECORD = re.compile(r'\{\s*".*\}\s*')
RECORD_FIELD = r'"(?:{}|sentences|tokens|words|turns|messages|chunks)"\s*:'


class Input(NamedTuple):
    file: str
    doc_key: str
    located: LocatedText
    line: int | None = None


@dataclass(frozen=True)
class Reader:
    """Reads files a text at a time. What cannot be read goes to `on_error`, and the rest is still read."""

    language: str
    on_error: OnError
    markup: str = "auto"
    text_column: str | None = None
    context_column: str | None = None
    ignored: Collection[str] = ()  # fields that are the user's own, whatever their names

    def read(self, path: Path) -> Iterator[Input]:
        """A file is raw text unless its extension or its first lines say otherwise."""
        try:
            if path.is_dir():
                yield from self._read_folder(path)
            elif extension(path) not in TABLES and format_of(path) not in (None, "jsonl"):
                yield from self._read_corpus(path)
            else:
                with path.open("rb") as file:
                    is_packed = file.peek().startswith(b"\x1f\x8b")
                    yield from self._read_stream(gzip.GzipFile(fileobj=file) if is_packed else file, path)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            self.on_error(DataError("is a damaged or incomplete gzip file. Fetch it again.", path))
        except OSError as error:
            self.on_error(DataError(f"cannot be read: {error.strerror}.", path))
        except DataError as error:
            self.on_error(error)

    def read_stdin(self, stream: Any) -> Iterator[Input]:
        """`stream` is binary."""
        buffered = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
        try:
            yield from self._read_stream(buffered, STDIN)
        except DataError as error:
            self.on_error(error)

    def _read_folder(self, folder: Path) -> Iterator[Input]:
        """Its corpus files, or if it has none its texts, named by their paths in it, or else its tables."""
        files = files_under(folder)
        texts = [file for file in files if extension(file) in TEXTS]
        texts = texts or [file for file in files if extension(file) in TABLES]
        if not texts or any(holds_documents(file) and extension(file) != ".json" for file in files):
            for file in document_files(folder):
                yield from self.read(file)
            return
        for file in texts:
            name = bare_name(file) + extension(file).removesuffix(".txt")
            key = (file.parent.relative_to(folder) / name).as_posix()
            yield from (text._replace(doc_key=key) if text.line is None else text for text in self.read(file))

    def _read_corpus(self, path: Path) -> Iterator[Input]:
        for document in read_documents(path, language=self.language, identity=[""]):  # no chain is used
            yield Input(str(path), document.doc_key, locate(document, self.language))

    def _read_stream(self, stream: Any, path: Path) -> Iterator[Input]:
        is_packed, head = isinstance(stream, gzip.GzipFile), stream.peek(400)
        if not SIGNS["jsonl"].match(head.decode("utf-8-sig", "replace")):  # records are not kept waiting
            head = stream.read(HEAD_BYTES)
            stream = io.BufferedReader(_Resumed(head, stream))
        opening = head.decode(json.detect_encoding(head), "replace")
        if webanno.SIGN.match(opening) and path is not STDIN:
            return self._read_corpus(path)
        holds_records = self._holds_records(opening, path)
        if holds_records or self._holds_table(opening, path):
            lines = self._lines(stream, head, path)
            return self._read_records(lines, path) if holds_records else self._read_table(lines, path)
        if is_packed:  # read anew, within the limit on how far gzip may expand
            text = read_text(path, keep_line_ends=True)
        else:
            text = read_stream(stream, path, keep_line_ends=True)
        if self._holds_records(text, path):  # after a first line that is longer than the head
            return self._read_records(re.split(r"\r\n?|\n", text), path)
        return self._read_text(text, path)

    def _lines(self, stream: Any, head: bytes, path: Path) -> Iterable[str]:
        if not (b"\0" in head[:4] or head.startswith((b"\xff\xfe", b"\xfe\xff", *ARCHIVES))):
            return decode_lines(stream, path, self.on_error)
        # It is UTF-16 or the like. A pipe cannot be opened twice.
        is_file = path is not STDIN and path.is_file()
        return read_lines(path) if is_file else split_lines(read_stream(stream, path))

    def _holds_records(self, opening: str, path: Path) -> bool:
        """If the first line is damaged, the next ones tell."""
        if format_of(path) == "jsonl" or SIGNS["jsonl"].match(opening):
            return True
        lines = [line for line in re.split(r"[\r\n]+", opening.lstrip(), maxsplit=11)[1:11] if line.strip()]
        field = re.compile(RECORD_FIELD.format(re.escape(self.text_column or "text")))
        records = sum(bool(RECORD.fullmatch(line) and field.search(line)) for line in lines)
        return extension(path) not in SUFFIXES and records > 0 and 3 * records >= 2 * len(lines[:-1] or lines)

    def _holds_table(self, opening: str, path: Path) -> bool:
        if extension(path) in TABLES or (self.text_column and extension(path) not in TEXTS):
            return True
        header = opening.lstrip().partition("\n")[0]
        return extension(path) not in SUFFIXES and names_column(header, self.text_column or "text")

    def _read_text(self, text: str, path: Path) -> Iterator[Input]:
        for kind in ("conll", "conllu"):
            if SIGNS[kind].match(text):  # read as prose, its columns would give nonsense
                raise DataError(f"holds CoNLL columns. Give it as a file whose name ends in .{kind}.", path)
        markup = SUFFIXES.get(extension(path), "auto") if self.markup == "auto" else self.markup
        try:
            located = locate(text, self.language, markup=markup)
        except AdvcorefError as error:
            raise DataError(f"in {bare_name(path)!r}: {error}", path) from error
        yield Input(str(path), bare_name(path), located)

    def _read_table(self, lines: Iterable[str], path: Path) -> Iterator[Input]:
        rows = read_table(lines, path, TABLES.get(extension(path), ","), self.text_column, self.on_error)
        for position, (line, column, cells) in enumerate(rows):
            text = cells.pop(column)
            key = str(jsonlines.record_key(self._not_ignored(cells), default_key(bare_name(path), position)))
            try:
                located = locate(text, self.language, context=self._context(cells), markup=self.markup)
            except AdvcorefError as error:
                self.on_error(DataError(str(error), path, line))
            else:
                yield Input(str(path), key, replace(located, fields=cells), line)

    def _read_records(self, lines: Iterable[str], path: Path) -> Iterator[Input]:
        name, noticed = bare_name(path), set()
        for position, (line, record) in enumerate(stream_records(lines, path, self.on_error)):
            faults = Faults(path=path)
            try:
                inputs = list(self._read_record(record, default_key(name, position), line, faults))
            except AdvcorefError as error:
                faults.error(error.message if isinstance(error, DataError) else str(error), line)
            for notice in faults.notices:
                if notice.message not in noticed:  # a million records may all have the same flaw
                    noticed.add(notice.message)
                    log.warning("%s", notice)
            if faults.errors:
                self.on_error(faults.errors[0])
            else:
                yield from inputs

    def _read_record(self, record: Any, default: str, line: int, faults: Faults) -> Iterator[Input]:
        whole = record if isinstance(record, dict) else {}
        replaced = [*ANSWERED, *EARLIER_ANSWER * ({"calibrated", "clusters"} <= whole.keys())]
        if self.text_column and isinstance(whole.get(self.text_column), str):
            replaced[0] = self.text_column
        kept = json.dumps({name: value for name, value in whole.items() if name not in replaced})
        others = json.loads(kept, parse_constant=lambda _: None)  # Python writes NaN, which JSON lacks
        fields = self._not_ignored(whole)
        if fields.get("mentions") == []:
            faults.notice(f"`mentions` is empty, so there was nothing to link. {_if_own('mentions')}", line)
        try:
            for key, located in self._locate_record(record, fields, default, line, faults):
                yield Input(str(faults.path), key, replace(located, fields=others), line)
        except AdvcorefError as error:
            named = [name for name in ("mentions", "speakers", "turns", "tokens", "words") if name in fields]
            advice = [_if_own(name) for name in named if re.search(f"[` ]{name}[` ]", str(error))]
            raise DataError(" ".join([str(getattr(error, "message", error)), *advice])) from error

    def _locate_record(
        self, record: Any, fields: dict[str, Any], default: str, line: int, faults: Faults
    ) -> Iterator[tuple[str, LocatedText]]:
        mentions, column = fields.get("mentions"), self.text_column or "text"
        if not self.text_column and (jsonlines.has_words(fields) or is_task(fields)):
            if fields.get("text") is not None and WORD_OFFSETS not in fields:
                faults.notice("read a record's words, and ignored its `text`.", line)
            unlabelled = {name: value for name, value in fields.items() if not NAMED_AS_CHAINS.search(name)}
            documents = jsonlines.read_record(unlabelled, default, "clusters", line, faults, self.language)
            for document in documents:
                checked = validated(document, faults, line, repair=True)
                yield document.doc_key, locate(checked, self.language, None, mentions, self._context(fields))
            return
        if fields.get("genre"):
            faults.notice("ignored `genre` beside `text`. To use it, give the record as `sentences`.", line)
        source, speakers, chunks = fields.get(column), fields.get("speakers"), None
        if is_chat(source):
            source = join_turns(source)
        elif self.text_column is None and fields.get("turns") is not None:
            if source is not None or speakers is not None:
                raise DataError("`turns` have their own text and speakers. Give no others beside them.")
            source = join_turns(fields["turns"])
        elif self.text_column is source is None and fields.get("messages") is not None:
            source = join_turns(fields["messages"])
        elif self.text_column is source is None and fields.get("chunks") is not None:
            source, chunks = join_chunks(fields["chunks"])
        elif not isinstance(source, str):
            advice = " If the text is in another field, name that with --text-column." * (source is None)
            raise DataError(
                f"expected an object whose `{column}` is a string, but found {quoted(record)}.{advice}"
            )
        context = self._context(fields)
        located = locate(source, self.language, speakers, mentions, context, chunks, self.markup)
        yield str(jsonlines.record_key(fields, default)), located

    def _not_ignored(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if name not in self.ignored}

    def _context(self, fields: dict[str, Any]) -> Any:
        if self.context_column and self.context_column not in fields:
            raise DataError(
                f"there is no {self.context_column!r} for --context-column, only {quoted(list(fields))}."
            )
        return (self.context_column and fields[self.context_column]) or None


def _if_own(field: str) -> str:
    return f"If `{field}` is a field of your own, give --ignore-field {field}."


class _Resumed(io.RawIOBase):
    """A stream with the bytes that were already read from it put back."""

    def __init__(self, head: bytes, rest: Any):
        self.head, self.rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self.head.readinto(buffer) or int(self.rest.readinto1(buffer))
