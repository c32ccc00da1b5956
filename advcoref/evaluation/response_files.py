"""Reads a system's chains. Records that have no words of their own borrow the key's."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from ..core.document import Document, RawText
from ..core.errors import DataError
from ..data.faults import Faults, quoted, reporting
from ..data.formats.cluster_fields import response_field
from ..data.formats.documents import SIGNS, document_files, format_of, read_files
from ..data.formats.jsonlines import has_words, read_record, record_key, records
from ..data.textfile import bare_name, read_text
from ..data.validation import as_index, is_list_of, validated
from ..scoring.alignment import as_in_key

Record = dict[str, Any]
OTHER_TOOLS_FIELDS = {"data", "annotations", "annotation_id"}  # Label Studio's, whose text is nested


def read_response(path: Path, key: Sequence[Document], field: str | None, language: str) -> list[Document]:
    """The unrepaired documents of a file or folder. `field` holds the chains in JSON Lines, if given."""
    files = document_files(path)
    wordless = [file for file in files if _is_wordless(file)]
    with reporting() as faults:
        whole = (file for file in files if file not in wordless)
        documents = read_files(whole, faults, repair=False, predicted=True, field=field, language=language)
        for file in wordless:
            with faults.reading(file):
                documents += _read_on_key(file, {gold.doc_key: gold for gold in key}, field, faults, language)
    return documents


def _is_wordless(path: Path) -> bool:
    """Whether the file is JSON Lines whose first record has neither words nor text."""
    if format_of(path) not in ("jsonl", None) or not SIGNS["jsonl"].match(text := read_text(path, Faults())):
        return False
    _, first = next(records(text, Faults(on_error=lambda _: None)), (0, None))
    return isinstance(first, dict) and _lacks_words(first) and OTHER_TOOLS_FIELDS.isdisjoint(first)


def _lacks_words(record: Record) -> bool:
    return not has_words(record) and record.get("text") is None


def _read_on_key(
    path: Path, key: Mapping[str, Document], field: str | None, faults: Faults, language: str
) -> Iterator[Document]:
    numbered = list(records(read_text(path, faults), faults))
    for line, record in numbered:
        if not isinstance(record, dict):
            raise DataError(f"expected an object with `clusters`, but found {quoted(record)}.", path, line)
        if record_key(record, "") == "" and len(numbered) > 1:
            message = "this object has no words, and no `doc_key` to find the key's words by."
            raise DataError(message, path, line)
    field = response_field(numbered, faults, field)
    names = [str(record_key(record, bare_name(path))) for _, record in numbered]
    golds = [key.get(name) for name in as_in_key(names, set(key))]
    answered = [
        (gold, _spans(record.get(field)))
        for gold, (_, record) in zip(golds, numbered, strict=True)
        if gold and _lacks_words(record)
    ]
    by_character = _counts_characters(answered)
    for name, gold, (line, record) in zip(names, golds, numbered, strict=True):
        if _lacks_words(record):
            if not gold:  # it is reported as a document that the key lacks
                yield Document(name, ())
                continue
            record.update(_words_of(gold, by_character))
        try:
            documents = read_record(record, name, field, line, faults, language)
        except DataError as error:
            faults.error(error.message, line)
        else:
            yield from (validated(document, faults, line, repair=False) for document in documents)


def _words_of(gold: Document, by_character: bool) -> Record:
    if by_character and gold.raw_text:
        return {"text": gold.raw_text.text}
    return {"sentences": list(map(list, gold.sentences))}


def _spans(clusters: Any) -> list[tuple[int, int]]:
    """Those that are well formed. The reader reports the others."""
    chains = [item for item in clusters if isinstance(item, list)] if isinstance(clusters, list) else []
    ends = (
        as_index([mention.get("start"), mention.get("end")] if isinstance(mention, dict) else mention)
        for mention in chain.from_iterable(chains)
    )
    return [tuple(pair) for pair in ends if is_list_of(pair, int, int)]


def _counts_characters(answered: Sequence[tuple[Document, Sequence[tuple[int, int]]]]) -> bool:
    """Whether the spans count characters, as they may where the key is raw text, and not words."""
    on_words = sum(_on_word_bounds(gold.raw_text, spans) for gold, spans in answered if gold.raw_text)
    if 2 * on_words <= sum(len(spans) for _, spans in answered):
        return False
    if all(end < len(gold.words) for gold, spans in answered for _, end in spans):
        raise DataError("its spans could count words or characters. Give each record `sentences` or `text`.")
    return True


def _on_word_bounds(raw: RawText, spans: Sequence[tuple[int, int]]) -> int:
    """How many spans, read as characters, start and end where words do."""
    starts, ends = ({offsets[side] for offsets in raw.offsets} for side in (0, 1))
    return sum(start < end and start in starts and end in ends for start, end in spans)
