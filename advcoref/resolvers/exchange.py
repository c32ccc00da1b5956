"""JSON Lines for a system elsewhere: the documents that it is asked about, and its answers."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..data.faults import Faults, quoted, reporting
from ..data.formats.cluster_fields import response_field
from ..data.formats.documents import files_under
from ..data.formats.jsonlines import records, to_record
from ..data.textfile import read_text, write_lines
from ..data.validation import as_index
from ..document import Document
from ..edits import unlabelled
from ..errors import AdvcorefError, DataError
from ..files import json_hash
from ..runs import LONGEST_NAME, slug


def question(document: Document) -> str:
    """One line, with no labels."""
    record = to_record(unlabelled(document))
    del record["clusters"]
    return json.dumps(record)


def export_test(folder: Path, name: str, documents: Sequence[Document]) -> Path:
    """The file's name ends in a hash of its text, so that answers are never scored against another."""
    path = folder / f"{slug(name)[:LONGEST_NAME]}-{_text_hash(documents)}.jsonl"
    if not path.exists():  # it may hold answers by now
        write_lines(path, map(question, documents))
    return path


class Predictions:
    """A Resolver that reads its answers from a folder of exported tests."""

    def __init__(self, folder: Path):
        if not folder.is_dir():
            raise DataError(
                "is no folder. Give the one with the answers to `advcoref stress --export`.", folder
            )
        self.folder = folder

    def __call__(self, documents: Sequence[Document]) -> list[Any]:
        wanted, errors = _text_hash(documents), []
        for path in (path for path in files_under(self.folder) if wanted in path.name):
            try:
                with reporting(path) as faults:
                    return read_answers(read_text(path, faults), documents, faults)
            except DataError as error:  # the questions may lie beside the answers
                errors.append(error)
        if errors:
            raise max(errors, key=lambda error: not isinstance(error, Unanswered))
        raise AdvcorefError(
            f"No file in {self.folder} has {wanted} in its name. Keep the exported files' names, "
            "and give the same data, perturbations and seed as for --export."
        )


class Unanswered(DataError):
    """A record with no clusters."""


def read_answers(text: str, documents: Sequence[Document], faults: Faults) -> list[Any]:
    """Each document's clusters, unchecked. Records are found by `doc_key`, or else by their order."""
    found = list(records(text, faults))
    for line, record in found:
        if not isinstance(record, dict):
            faults.error(f"expected an object with `clusters`, but found {quoted(record)}.", line)
    if faults.errors:
        raise faults.errors[0]
    field = response_field(found, Faults(path=faults.path), None)
    keys = [document.doc_key for document in documents]
    if all("doc_key" in record for _, record in found):
        by_key = {str(record["doc_key"]): (line, record) for line, record in found}
        if missing := [key for key in keys if key not in by_key]:
            raise DataError(f"has no answer for document {quoted(missing[0])}.", faults.path)
        if len(found) == len(by_key) == len(keys):
            found = [by_key[key] for key in keys]
        elif [record["doc_key"] for _, record in found] != keys:
            raise DataError("answers a document twice, or one that it was not asked about.", faults.path)
    if len(found) != len(documents):
        raise DataError(f"has {len(found)} answers for {len(documents)} documents.", faults.path)
    for (line, record), document in zip(found, documents, strict=True):
        if record.get(field) is None:
            message = f"the record of {quoted(document.doc_key)} has no `{field}`. Write [] for no chains."
            raise Unanswered(message, faults.path, line)
        if "sentences" in record and _words(record["sentences"]) != list(document.words):
            message = f"the words of {quoted(document.doc_key)} are not those that were asked about."
            raise DataError(message, faults.path, line)
    return [as_index(record[field]) for _, record in found]


def _words(sentences: Any) -> list[Any] | None:
    is_nested = isinstance(sentences, list) and all(isinstance(own, list) for own in sentences)
    return [word for sentence in sentences for word in sentence] if is_nested else None


def _text_hash(documents: Sequence[Document]) -> str:
    return json_hash(list(map(question, documents)))[:10]
