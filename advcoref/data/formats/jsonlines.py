"""e2e-coref's JSON Lines, and the forms that other tools give it."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ...document import Document, Entity, MentionLabel, Span, Syntax, TypedLink
from ...errors import DataError
from ...files import check_version
from ..faults import Faults, quoted
from ..validation import Located, default_key, genre_of, known
from .cluster_fields import key_field, response_field

FORMAT_VERSION = 1  # what a record without `format_version` is
KEY_NAMES = ("doc_key", "doc_id", "document_id", "id")
WORDS_NAMES = ("sentences", "tokens", "words")
CHAINS_BY_ANOTHER_NAME = re.compile("cluster|chain|coref", re.IGNORECASE)
BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")
SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def parse(
    text: str, name: str, faults: Faults, *, predicted: bool = False, field: str | None = None
) -> Iterator[Located]:
    """With `predicted` the file is a system's output, whose chains are under `field` if that is given."""
    objects = []
    for line, record in records(text, faults):
        if isinstance(record, dict):
            objects.append((line, record))
        else:
            faults.error(f"expected an object with `sentences`, but found {quoted(record)}.", line)
    field = response_field(objects, faults, field) if predicted else key_field(objects, faults)
    for position, (line, record) in enumerate(objects):
        try:
            check_version(
                _typed(record.get("format_version", 1), int, "format_version"), FORMAT_VERSION, name
            )
            yield line, _document(record, default_key(name, position), field)
        except DataError as error:
            faults.error(error.message, line)
        record.clear()  # so that a large file is not held twice


def records(text: str, faults: Faults) -> Iterator[tuple[int, Any]]:
    """Objects one after another, on a line each or indented, bare or in one array."""
    decoder, start, line, counted = json.JSONDecoder(), 0, 1, 0
    while (start := _skip(text, start)) < len(text):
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


def _skip(text: str, start: int) -> int:
    between = BETWEEN_RECORDS.match(text, start)
    return between.end() if between else start


def _syntax_error(error: Exception, text: str, start: int, stop: int, line: int) -> tuple[str, int]:
    if isinstance(error, UnicodeError):
        return "a \\u escape is half of a surrogate pair, and so no character.", line
    if not isinstance(error, json.JSONDecodeError):
        return "this JSON is nested too deeply, or has too long a number.", line
    if error.pos >= stop or not text[error.pos : stop].strip():
        return "this JSON object is never closed. Check that the line was not cut short.", line
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"not valid JSON at column {error.colno}: {cause}.", line + text.count("\n", start, error.pos)


def _document(record: dict[str, Any], default: str, field: str) -> Document:
    key = next((record[name] for name in KEY_NAMES if record.get(name) not in (None, "")), default)
    key = _label(key, "doc_key")
    genre = record.get("genre", genre_of(key))
    entities, syntax, turns = (record.get(name) for name in ("entities", "syntax", "turns"))
    labels = _rows(record.get("mention_labels") or [], (int, int, str, str), "mention_labels")
    links = _rows(record.get("links") or [], (list, list, str), "links")
    return Document(
        key,
        _sentences(record),
        _clusters(record, field),
        None if genre in (None, "") else _label(genre, "genre"),
        speakers=_speakers(record),
        entities=None
        if entities is None
        else tuple(Entity(*row) for row in _rows(entities, (int, int, str), "entities")),
        syntax=None if syntax is None else tuple(Syntax(*row) for row in _rows(syntax, _SYNTAX, "syntax")),
        turns=None
        if turns is None
        else tuple(_typed(word, int, "turns") for word in _typed(turns, list, "turns")),
        mention_labels=tuple(MentionLabel(*row) for row in labels),
        links=tuple(TypedLink._make((*_spans(row[:2], "links"), row[2])) for row in links),
        conll_header=_typed(record.get("conll_header"), _TEXT, "conll_header"),
    )


def _sentences(record: dict[str, Any]) -> tuple[tuple[str, ...], ...]:
    name = next((name for name in WORDS_NAMES if record.get(name) is not None), None)
    if name is None:
        raise DataError(f"this object has no `sentences` or `tokens`, only {quoted(list(record))}.")
    sentences = _typed(record[name], list, name)
    if sentences and all(isinstance(word, str) for word in sentences):
        if name == "sentences":
            raise DataError(
                '`sentences` must be lists of words, such as [["It", "works", "."]], not strings.'
            )
        sentences = [sentences]
    words = tuple(tuple(_typed(word, str, name) for word in _typed(words, list, name)) for words in sentences)
    pieces = record.get("subtoken_map")
    if (
        isinstance(pieces, list)
        and len(pieces) == sum(map(len, words))
        and pieces != list(range(len(pieces)))
    ):
        raise DataError("`subtoken_map` shows that these are subwords. Give the file that has whole words.")
    return words


def _clusters(record: dict[str, Any], field: str) -> tuple[tuple[Span, ...], ...]:
    if field not in record and (other := next(filter(CHAINS_BY_ANOTHER_NAME.search, record), None)):
        raise DataError(
            f"this object has {quoted(other)} but no `{field}`. "
            f"Give `{field}` as lists of [start, end], counted across the document with the end included."
        )
    chains = () if record.get(field) is None else _typed(record[field], list, field)
    return tuple(_spans(chain, field) for chain in chains)


def _speakers(record: dict[str, Any]) -> tuple[str | None, ...] | None:
    if record.get("speakers") in (None, []):
        return None
    speakers = _typed(record["speakers"], list, "speakers")
    if all(isinstance(sentence, list) for sentence in speakers):
        speakers = [speaker for sentence in speakers for speaker in sentence]
    return tuple(None if speaker is None else known(_label(speaker, "speakers")) for speaker in speakers)


def _spans(value: Any, name: str) -> tuple[Span, ...]:
    return tuple(Span(*row) for row in _rows(value, (int, int), name))


_TEXT, _INDEX = (str, type(None)), (int, type(None))
_SYNTAX = (_TEXT, _TEXT, _TEXT, _TEXT, _INDEX, _TEXT)
_WORDING = {int: "a whole number", str: "a string", list: "a list"}


def _rows(value: Any, kinds: tuple[Any, ...], name: str) -> list[list[Any]]:
    for row in _typed(value, list, name):
        if not isinstance(row, list) or len(row) != len(kinds):
            raise DataError(f"`{name}` has {quoted(row)} where a list of {len(kinds)} values belongs.")
        row[:] = [_typed(cell, kind, name) for cell, kind in zip(row, kinds, strict=True)]
    return value  # type: ignore[no-any-return]


def _typed(value: Any, kind: Any, name: str) -> Any:
    if isinstance(value, kind) and not isinstance(value, bool):
        return value
    wanted = kind[0] if isinstance(kind, tuple) else kind
    if wanted is int and isinstance(value, float) and value.is_integer():  # as R and pandas write indices
        return int(value)
    if wanted is int and isinstance(value, str) and value.isdecimal() and len(value) < 10:
        return int(value)
    raise DataError(f"`{name}` has {quoted(value)} where {_WORDING[wanted]} belongs.")


def _label(value: Any, name: str) -> str:
    return str(_typed(value, (str, int), name))


def to_record(document: Document) -> dict[str, Any]:
    """The document as JSON values. Optional fields that it lacks are left out."""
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
    return (json.dumps(to_record(document), ensure_ascii=False) for document in documents)
