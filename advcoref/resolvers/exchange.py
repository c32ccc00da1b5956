"""JSON Lines or CoNLL-U for another program, and the folder in which it answers exported tests."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..core.document import Document, TreeClusters
from ..core.edits import unlabelled
from ..core.errors import AdvcorefError, DataError
from ..core.files import json_hash, write_text
from ..core.runs import LONGEST_NAME, slug
from ..data.faults import Faults, quoted, reporting
from ..data.formats import conllu, conllu_writing
from ..data.formats.cluster_fields import GOLD, PREDICTED, Records, possible_predictions
from ..data.formats.conllu_lines import without_labels
from ..data.formats.documents import SIGNS, files_under, format_of
from ..data.formats.jsonlines import KEY_NAMES, WORDS_NAMES, has_words, record_key, records, to_record
from ..data.formats.writing import check_cells
from ..data.textfile import read_text
from ..data.validation import as_index
from .contract import ResolverPlugin

Format = Literal["jsonl", "conllu"]


def question(document: Document) -> str:
    """The document as one line of JSON, without its labels."""
    record = to_record(unlabelled(document))
    del record["clusters"]
    return json.dumps(record)


def questions(documents: Sequence[Document], format_name: Format) -> str:
    """The text of a file that holds the documents without their labels."""
    if format_name == "jsonl":
        return "".join(f"{question(document)}\n" for document in documents)
    check_cells(documents, "CoNLL-U")
    lines = conllu_writing.render(map(without_labels, documents), Faults(), named=True)
    return "".join(f"{line}\n" for line in lines)


def export_test(
    folder: Path, name: str, documents: Sequence[Document], format_name: Format = "jsonl"
) -> Path:
    """Write a test's questions, unless the folder has that text already. Returns its file.

    The name ends in a hash of the text, so that answers are never scored against another.
    """
    ending = f"-{_text_hash(documents)}.{format_name}"
    path = min(folder.glob(f"*{ending}"), default=folder / f"{slug(name)[:LONGEST_NAME]}{ending}")
    if not path.exists():  # it may hold answers by now
        write_text(path, questions(documents, format_name))
    return path


@dataclass(frozen=True)
class Predictions(ResolverPlugin):
    """A folder of answers to the tests that `stress --export` wrote."""

    folder: Path
    free_text = ("folder",)

    def load(self) -> "StoredAnswers":
        if not (folder := self.folder.expanduser()).is_dir():
            raise DataError(
                "is no folder. Give the one with the answers to `advcoref stress --export`.", folder
            )
        return StoredAnswers(folder)


@dataclass(frozen=True)
class StoredAnswers:
    """A Resolver that looks up a whole test at once, by the hash of its text."""

    folder: Path

    def __call__(self, documents: Sequence[Document]) -> list[Any]:
        wanted = _text_hash(documents)
        answers: dict[Path, list[Any]] = {}
        unanswered = None
        named = (path for path in files_under(self.folder) if wanted in path.name)
        for path in filter(_may_hold_answers, named):
            try:
                answers[path] = _read_file(path, documents)
            except Unanswered as error:  # the questions may lie beside the answers
                unanswered = error
        if not answers:
            raise unanswered or AdvcorefError(
                f"No JSON or CoNLL-U file in {self.folder} has {wanted} in its name. Keep the exported "
                "files' names, and give the same data, perturbations and seed as for --export."
            )
        first, *others = answers
        for other in others:
            if _chains(answers[other]) != _chains(answers[first]):
                advice = f"Move one out of {self.folder}."
                raise AdvcorefError(f"{first} and {other} give different answers to one test. {advice}")
        return answers[first]


class Unanswered(DataError):
    """A file in which no record has clusters."""


def read_answers(text: str, documents: Sequence[Document], faults: Faults) -> list[Any]:
    """Each document's clusters, unchecked. Records are found by their names, or else by their order."""
    replies: Records = list(records(text, faults))
    for line, record in replies:
        if not isinstance(record, dict):
            faults.error(f"expected an object with `clusters`, but found {quoted(record)}.", line)
    if faults.errors:
        raise faults.errors[0]
    field = PREDICTED if any(PREDICTED in record for _, record in replies) else GOLD
    if field == GOLD and (others := possible_predictions(replies)):
        message = f"{quoted(others[0])} may hold the predicted chains. Put them under `{PREDICTED}`."
        raise DataError(message, faults.path)
    replies = _in_order(replies, [document.doc_key for document in documents], faults)
    is_unanswered = all(field not in record for _, record in replies)
    for (line, record), document in zip(replies, documents, strict=True):
        if record.get(field) is None:
            message = f"the record of {quoted(document.doc_key)} has no `{field}`. Write [] for no chains."
            raise (Unanswered if is_unanswered else DataError)(message, faults.path, line)
        if has_words(record):
            _check_words(_words(record), document, faults, line)
    return [as_index(record[field]) for _, record in replies]


def read_conllu_answers(text: str, documents: Sequence[Document], faults: Faults) -> list[TreeClusters]:
    """Each document's chains. Documents are found by their names, or else by their order."""
    replies = list(conllu.parse(text, "", faults))
    if faults.errors:
        raise faults.errors[0]
    if len(replies) != len(documents):
        advice = "Keep each `# newdoc` line."
        raise DataError(f"has {len(replies)} answers for {len(documents)} documents. {advice}", faults.path)
    by_name = {answer.doc_key: (line, answer) for line, answer in replies}
    if len(by_name) == len(replies) and by_name.keys() == {document.doc_key for document in documents}:
        replies = [by_name[document.doc_key] for document in documents]
    answers = []
    for (line, answer), document in zip(replies, documents, strict=True):
        _check_words(list(answer.words), document, faults, line)
        assert answer.conllu_source
        answers.append(TreeClusters(answer.clusters, answer.conllu_source.chains or ()))
    return answers


def _check_words(words: list[Any] | None, asked: Document, faults: Faults, line: int | None) -> None:
    if words != list(asked.words):
        message = f"the words of {quoted(asked.doc_key)} are not those that were asked about."
        raise DataError(message, faults.path, line)


def _read_file(path: Path, documents: Sequence[Document]) -> list[Any]:
    if format_of(path) != "conllu":
        with reporting(path) as faults:
            return read_answers(read_text(path, faults), documents, faults)
    answers = read_conllu_answers(read_text(path), documents, Faults(path=path))
    if not any(answer.chains for answer in answers):
        raise Unanswered("has no `Entity=`, and so no answers.", path)
    return answers


def _chains(answers: Sequence[Any]) -> list[Any]:
    return [getattr(answer, "chains", answer) for answer in answers]


def _may_hold_answers(path: Path) -> bool:
    """Unlike a log beside them."""
    try:
        return format_of(path) in ("jsonl", "conllu") or bool(SIGNS["jsonl"].match(read_text(path, Faults())))
    except DataError:  # it is not text
        return False


def _in_order(replies: Records, keys: list[str], faults: Faults) -> Records:
    """The record for each of `keys`."""
    names = [str(record_key(record, "")) for _, record in replies]
    if names == keys:
        return replies
    if not _names_documents(replies, names, keys):
        if len(replies) != len(keys):
            raise DataError(f"has {len(replies)} answers for {len(keys)} documents.", faults.path)
        return replies
    by_name = dict(zip(names, replies, strict=True))
    if missing := [key for key in keys if key not in by_name]:
        advice = f"Give each record the `{KEY_NAMES[0]}` that it was asked with."
        raise DataError(f"has no answer for document {quoted(missing[0])}. {advice}", faults.path)
    if not len(replies) == len(by_name) == len(keys) == len(set(keys)):
        raise DataError("answers a document twice, or one that it was not asked about.", faults.path)
    return [by_name[key] for key in keys]


def _names_documents(replies: Records, names: list[str], keys: list[str]) -> bool:
    """Whether `names` are document keys. Ids that count up, or come with the words, are not."""
    if not any(names):
        return False
    if any(KEY_NAMES[0] in record for _, record in replies) or not set(names).isdisjoint(keys):
        return True
    is_running = any(names == [str(first + n) for n in range(len(names))] for first in (0, 1))
    return not (is_running or all(has_words(record) for _, record in replies))


def _words(record: dict[str, Any]) -> list[Any] | None:
    words = next(record[name] for name in WORDS_NAMES if record.get(name) is not None)
    if not isinstance(words, list):
        return None
    return [word for item in words for word in (item if isinstance(item, list) else [item])]


def _text_hash(documents: Sequence[Document]) -> str:
    return json_hash(list(map(question, documents)))[:10]
