"""e2e-coref's JSON Lines, and the forms that other tools give it."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ...core.document import Document
from ...core.errors import AdvcorefError, DataError
from ...core.files import check_version
from ..faults import Faults, quoted
from ..relations import Relations
from ..validation import Located, default_key, genre_of
from . import label_studio, ontonotes_rows, text_records
from .cluster_fields import NAMED_AS_CHAINS, PRECO, key_field, response_field
from .other_fields import READ_FIELDS, WORD_OFFSETS, other_fields
from .word_records import as_label, read_word_record, typed

FORMAT_VERSION = 1  # what a record without `format_version` is
KEY_NAMES = ("doc_key", "doc_id", "document_id", "id")
WORDS_NAMES = ("sentences", "tokens", "words")
RECORD_START = re.compile(r"[^\s,\[\]]")
SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def parse(
    text: str,
    name: str,
    faults: Faults,
    relations: Relations,
    predicted: bool,
    field: str | None,
    language: str,
) -> Iterator[Located]:
    """With `predicted` the file is a system's output, whose chains are under `field` if that is given."""
    objects, earlier = [], len(faults.errors)
    for line, record in records(text, faults):
        if isinstance(record, dict):
            objects.append((line, record))
        else:
            faults.error(f"expected an object with `sentences`, but found {quoted(record)}.", line)
    plain = [
        (line, record)
        for line, record in objects
        if not (label_studio.is_task(record) or ontonotes_rows.is_row(record))
    ]
    field = response_field(plain, faults, field) if predicted else key_field(plain, faults)
    is_of_words = any(has_words(record) for _, record in plain)
    left_out = {} if predicted else _left_out([record for _, record in objects])
    if left_out and len(left_out) == len(objects):
        raise DataError(f"holds no labelled text, only {left_out[0]} and its like, which are left out.")
    for position, (line, record) in enumerate(objects):
        if position in left_out:
            number = f"It is task {quoted(record.get('id', position + 1))}."
            faults.notice(f"left out {left_out[position]}.", line, number)
            continue
        if is_of_words and "text" in record and not has_words(record):  # do its spans count words?
            faults.error(
                "this object has `text` and no `sentences`, unlike others. Give all in one form.", line
            )
            continue
        try:
            version = typed(record.get("format_version", 1), int, "format_version")
            check_version(version, FORMAT_VERSION, name)
            default = default_key(name, position)
            for document in read_record(record, default, field, line, faults, language, relations):
                yield line, document
        except AdvcorefError as error:
            faults.error(error.message if isinstance(error, DataError) else str(error), line)
        record.clear()  # so that a large file is not held twice
    faults.errors[earlier:] = sorted(faults.errors[earlier:], key=lambda error: error.line or 0)


def _left_out(objects: Sequence[dict[str, Any]]) -> dict[int, str]:
    """Why a record of an annotation tool is no labelled data, by its position."""
    tasks = label_studio.unlabelled_tasks(objects)
    return dict.fromkeys(tasks, "a task that was skipped or never annotated") | text_records.left_out(objects)


def records(text: str, faults: Faults) -> Iterator[tuple[int, Any]]:
    """Objects one after another, on a line each or indented, bare or in one array."""
    decoder, start, line, counted = json.JSONDecoder(), 0, 1, 0
    while opening := RECORD_START.search(text, start):
        start = opening.start()
        line, counted = line + text.count("\n", counted, start), start
        try:
            record, stop = decoder.raw_decode(text, start)
            if SURROGATE.search(text, start, stop):
                json.dumps(record, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            following = text.find("\n{", start)
            stop = len(text) if following < 0 else following
            faults.error(*_syntax_error(error, text, start, stop, line))
        else:
            yield line, record
        start = stop
    if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        faults.error("the array of documents is never closed. Check that the file was not cut short.", line)


def _syntax_error(error: Exception, text: str, start: int, stop: int, line: int) -> tuple[str, int]:
    if isinstance(error, UnicodeError):
        return "a \\u escape is half of a surrogate pair, and so no character.", line
    if not isinstance(error, json.JSONDecodeError):
        return "this JSON is nested too deeply, or has too long a number.", line
    if error.pos >= stop or not text[error.pos : stop].strip():
        return "this JSON object is never closed. Check that the line was not cut short.", line
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"not valid JSON at column {error.colno}: {cause}.", line + text.count("\n", start, error.pos)


def read_record(
    record: dict[str, Any],
    default: str,
    field: str,
    line: int,
    faults: Faults,
    language: str,
    relations: Relations | None = None,
) -> list[Document]:
    """One JSON object, in whichever tool's form. `default` is its key if it has none."""
    relations = relations or Relations(Faults())
    if label_studio.is_task(record):
        return [label_studio.read_task(record, default, line, faults, language, relations)]
    if ontonotes_rows.is_row(record):
        unread = ("tags, parse trees, senses and semantic roles",)
        return [replace(document, unread=unread) for document in ontonotes_rows.read_row(record)]
    key = as_label(record_key(record, default), "doc_key")
    stated = record.get("genre", genre_of(key))
    genre = None if stated in (None, "") else as_label(stated, "genre")
    if not has_words(record) and field not in record and label_studio.is_json_min(record):
        raise DataError("this is Label Studio's JSON-MIN, which has no relations. Export it as JSON.")
    if field not in record and "Comments" in record and isinstance(record.get("label"), list):
        raise DataError("this is from a doccano project without relations. Turn on its relation labelling.")
    if (words_field := _words_name(record)) and has_words(record):
        document = read_word_record(record, key, words_field, field)
        if PRECO not in record:
            _refuse_other_field(record, field)
        return [replace(document, genre=genre, other_fields=_beside_words(document, record, field))]
    if "text" not in record and words_field:
        raise DataError("this object has Prodigy's `tokens`, but no `text` for their offsets to count in.")
    if "text" not in record:
        fields = quoted(list(record))
        raise DataError(f"this object has no `sentences` or `tokens`, and no `text`, only {fields}.")
    if not isinstance(record["text"], str):
        raise DataError(f"`text` has {quoted(record['text'])} where a string belongs.")
    read = [_key_name(record), "doc_key", "text", field, "genre", "speakers", "format_version"]
    if field not in record and text_records.tool_of(record):
        document = text_records.read_export(record, key, line, faults, language, relations)
        read += text_records.EXPORTED_FIELDS
    else:
        _refuse_other_field(record, field)
        document = text_records.read_text_record(record, key, field, line, faults, language)
    return [replace(document, genre=genre, other_fields=other_fields(record, read))]


def _beside_words(document: Document, record: dict[str, Any], field: str) -> dict[str, Any]:
    """The fields of a record of words that `document` was not read from."""
    read = {*READ_FIELDS, _key_name(record), _words_name(record), field if field in record else PRECO}
    if document.entities is not None and record.get("entities") is None:
        read.add("ner")
    if document.raw_source:
        read |= {"text", WORD_OFFSETS}
    return other_fields(record, read, taken=())


def _refuse_other_field(record: dict[str, Any], field: str) -> None:
    others = [*filter(NAMED_AS_CHAINS.search, record)]
    if not has_words(record) and record.get("relations"):  # of some other annotation tool
        others.append("relations")
    if others and field not in record:
        raise DataError(
            f"this object has {quoted(others[0])} but no `{field}`. "
            f"Give `{field}` as lists of [start, end], counted across the document "
            + ("with the end included." if has_words(record) else "by character, with the end left out.")
        )


def _key_name(record: dict[str, Any]) -> str | None:
    return next((name for name in KEY_NAMES if record.get(name) not in (None, "")), None)


def _words_name(record: dict[str, Any]) -> str | None:
    return next((name for name in WORDS_NAMES if record.get(name) is not None), None)


def record_key(record: dict[str, Any], default: str) -> Any:
    return record[name] if (name := _key_name(record)) else default


def has_words(record: dict[str, Any]) -> bool:
    return _words_name(record) is not None and not (
        text_records.has_token_objects(record) and "sentences" not in record
    )


def to_record(document: Document) -> dict[str, Any]:
    """The document as JSON values. Data hashes are made from this, so it lacks the raw text."""
    record: dict[str, Any] = {"doc_key": document.doc_key}
    if document.genre is not None or genre_of(document.doc_key):
        record["genre"] = document.genre
    record |= {"sentences": document.sentences, "clusters": document.clusters}
    if document.speakers is not None:
        record["speakers"] = [document.speakers[start : end + 1] for start, end in document.sentence_spans]
    optional = {
        "entities": document.entities,
        "syntax": document.syntax,
        "turns": document.turns,
        "mention_labels": document.mention_labels or None,
        "links": document.links or None,
        "conll_header": document.conll_header,
    }
    return record | {name: value for name, value in optional.items() if value is not None}


def render(documents: Iterable[Document], faults: Faults) -> Iterator[str]:
    for document in documents:
        record = to_record(document)
        if source := document.raw_text:
            record |= {"text": source.text, WORD_OFFSETS: source.offsets}
        record |= other_fields(document.other_fields or {}, taken=record)
        yield json.dumps(record, ensure_ascii=False)
