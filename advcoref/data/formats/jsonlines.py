"""e2e-coref's JSON Lines, and the forms that other tools give it."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from ...core.document import Document, Entity, MentionLabel, RawText, Span, Syntax, TypedLink
from ...core.errors import AdvcorefError, DataError
from ...core.files import check_version
from ..faults import Faults, quoted
from ..relations import Relations
from ..validation import Located, as_index, default_key, genre_of, known
from . import label_studio, ontonotes_rows, text_records
from .cluster_fields import NAMED_AS_CHAINS, PRECO, key_field, response_field
from .other_fields import READ_FIELDS, WORD_OFFSETS, other_fields

FORMAT_VERSION = 1  # what a record without `format_version` is
KEY_NAMES = ("doc_key", "doc_id", "document_id", "id")
WORDS_NAMES = ("sentences", "tokens", "words")
BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")
SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def parse(
    text: str,
    name: str,
    faults: Faults,
    relations: Relations,
    *,
    predicted: bool = False,
    field: str | None = None,
    language: str = "en",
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
            check_version(
                _typed(record.get("format_version", 1), int, "format_version"), FORMAT_VERSION, name
            )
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
    key = _label(record_key(record, default), "doc_key")
    stated = record.get("genre", genre_of(key))
    genre = None if stated in (None, "") else _label(stated, "genre")
    if not has_words(record) and field not in record and label_studio.is_json_min(record):
        raise DataError("this is Label Studio's JSON-MIN, which has no relations. Export it as JSON.")
    if field not in record and "Comments" in record and isinstance(record.get("label"), list):
        raise DataError("this is from a doccano project without relations. Turn on its relation labelling.")
    if "text" not in record or has_words(record):
        return [_with_other_fields(_document(record, key, genre, field), record, field)]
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


def _with_other_fields(document: Document, record: dict[str, Any], field: str) -> Document:
    """`document` with what else its record of words holds: the text that they were cut from, and the rest."""
    read = {*READ_FIELDS, _key_name(record), _words_name(record), field if field in record else PRECO}
    if document.entities is not None and record.get("entities") is None:
        read.add("ner")
    if source := _raw_text(record, document.words):
        read |= {"text", WORD_OFFSETS}
    return replace(document, raw_source=source, other_fields=other_fields(record, read, taken=()))


def _raw_text(record: dict[str, Any], words: Sequence[str]) -> RawText | None:
    """The record's text and offsets, or None if they are missing or no longer match its words."""
    text, offsets = record.get("text"), as_index(record.get(WORD_OFFSETS))
    if not (isinstance(text, str) and isinstance(offsets, list) and len(offsets) == len(words)):
        return None
    if not all(isinstance(pair, list) and list(map(type, pair)) == [int, int] for pair in offsets):
        return None
    bounds = [0, *(at for pair in offsets for at in pair), len(text)]
    fits = bounds == sorted(bounds) and tuple(text[start:end] for start, end in offsets) == tuple(words)
    return RawText(text, tuple(map(tuple, offsets))) if fits else None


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


def _names(record: dict[str, Any]) -> Any:
    """The record's names. e2e-coref calls them `ner`, and some of its forks have a list for each sentence."""
    names = record.get("ner")
    if record.get("entities") is not None or not isinstance(names, list):
        return record.get("entities")
    if all(
        isinstance(sentence, list) and all(isinstance(row, list) for row in sentence) for sentence in names
    ):
        names = [row for sentence in names for row in sentence]
    is_spans = all(isinstance(name, list) and list(map(type, name)) == [int, int, str] for name in names)
    return names if is_spans else None


def _document(record: dict[str, Any], key: str, genre: str | None, field: str) -> Document:
    entities, syntax, turns = _names(record), record.get("syntax"), record.get("turns")
    labels = _rows(record.get("mention_labels") or [], (int, int, str, str), "mention_labels")
    links = _rows(record.get("links") or [], (list, list, str), "links")
    sentences, is_preco = _sentences(record), field not in record and PRECO in record
    return Document(
        key,
        sentences,
        _preco_clusters(record[PRECO], sentences) if is_preco else _clusters(record, field),
        genre,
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
    if (name := _words_name(record)) is None:
        raise DataError(
            f"this object has no `sentences` or `tokens`, and no `text`, only {quoted(list(record))}."
        )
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


def _refuse_other_field(record: dict[str, Any], field: str) -> None:
    others = [*filter(NAMED_AS_CHAINS.search, record)]
    if not has_words(record) and record.get("relations"):  # of some other annotation tool
        others.append("relations")
    if field not in record and (other := next(iter(others), None)):
        raise DataError(
            f"this object has {quoted(other)} but no `{field}`. "
            f"Give `{field}` as lists of [start, end], counted across the document "
            + ("with the end included." if has_words(record) else "by character, with the end left out.")
        )


def _clusters(record: dict[str, Any], field: str) -> tuple[tuple[Span, ...], ...]:
    _refuse_other_field(record, field)
    chains = () if record.get(field) is None else _typed(record[field], list, field)
    return tuple(_spans(chain, field) for chain in chains)


def _preco_clusters(chains: Any, sentences: Sequence[Sequence[str]]) -> tuple[tuple[Span, ...], ...]:
    """PreCo's mentions are [sentence, start, end], with the end left out."""
    openings = list(accumulate(map(len, sentences), initial=0))

    def span(mention: Any) -> Span:
        if not isinstance(mention, list) or list(map(type, mention)) != [int, int, int]:
            raise DataError(f"`{PRECO}` has {quoted(mention)} where PreCo's [sentence, start, end] belongs.")
        sentence, start, end = mention
        if not (0 <= sentence < len(sentences) and 0 <= start < end <= len(sentences[sentence])):
            raise DataError(
                f"`{PRECO}` has {mention}, which is no span of a sentence. "
                "Count sentences and their words from 0, and leave the end out."
            )
        return Span(openings[sentence] + start, openings[sentence] + end - 1)

    return tuple(
        tuple(map(span, _typed(chain, list, PRECO))) for chain in as_index(_typed(chains, list, PRECO))
    )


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
    if wanted is int and type(number := as_index(value)) is int:
        return number
    raise DataError(f"`{name}` has {quoted(value)} where {_WORDING[wanted]} belongs.")


def _label(value: Any, name: str) -> str:
    return str(_typed(as_index(value) if isinstance(value, float) else value, (str, int), name))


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
