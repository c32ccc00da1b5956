"""Writes documents in the format that a file's name asks for."""

import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path

from ...document import Document
from ...errors import DataError
from ...files import PARTIAL, write_text
from ..faults import quoted, reporting
from ..textfile import extension, write_lines
from ..validation import genre_of
from . import brat, conll, conllu_writing, jsonlines, label_studio, webanno
from .documents import format_of

WRITERS = {
    "conll": conll.render,
    "conllu": conllu_writing.render,
    "jsonl": jsonlines.render,
    "label-studio": label_studio.render,
}
BY_DOCUMENT = {"brat": brat.render, "webanno": webanno.render}  # a file or two for each
FOLDERS = {".brat": "brat", ".webanno": "webanno"}
SINGLE_FILES = {".ann": "brat", ".tsv": "webanno"}
ENDINGS = (
    ".jsonl, .conll or .conllu (and .gz if you like), or for an annotation tool .brat, .webanno or .ls.json"
)
UNWRITABLE_CELL = re.compile(r"\A(?: |\Z)| \Z|[\t\r\n\0]")


def check_writable(path: Path, documents: int | None = None) -> str:
    """The format that `path` would be written in. Call this before long work, to refuse a bad name early.

    Unless the number of `documents` is given, there may be several.
    """
    suffix = path.suffix.lower()
    name = FOLDERS.get(suffix) or SINGLE_FILES.get(suffix) or format_of(path)
    if path.name.lower().endswith((".ls.json", ".label-studio.json")):
        name = "label-studio"
    if name is None or name not in (*WRITERS, *BY_DOCUMENT):
        raise DataError(f"names no format to write. End it in {ENDINGS}.", path)
    if suffix in SINGLE_FILES and documents != 1:
        raise DataError(f"holds only one document. Name a folder that ends in .{name}.", path)
    # These are what people correct by hand, so they are never replaced.
    files = [path, path.with_suffix(".txt")] if suffix == ".ann" else [path]
    if name in BY_DOCUMENT and (
        taken := next((own for own in files if own.is_file() or any(own.glob("*"))), None)
    ):
        raise DataError("exists already, and may hold someone's work. Choose another name.", taken)
    return name


def write_documents(documents: Iterable[Document], path: str | PathLike[str]) -> None:
    """Write in the format that the extension names. Only JSON Lines holds every field."""
    path, documents = Path(path), list(documents)
    name = check_writable(path, len(documents))
    with reporting(path) as faults:
        if name in ("conll", "conllu", *BY_DOCUMENT):
            _check_cells(documents, path)
        if lost := sorted({field for document in documents for field in _lost_fields(document, name)}):
            faults.notice(f"this format has no place for {', '.join(lost)}. JSON Lines would keep them.")
        if name in WRITERS:
            lines = WRITERS[name](documents, faults)
            write_lines(path, ["[", ",\n".join(lines), "]"] if extension(path) == ".json" else lines)
        elif path.suffix.lower() in FOLDERS:
            _write_folder(documents, name, path)
        else:
            for ending, text in BY_DOCUMENT[name](documents[0]).items():
                write_text(path.with_suffix(ending), text)


def _write_folder(documents: Sequence[Document], name: str, folder: Path) -> None:
    """Whole or not at all. A file's name is its document's key, with %XX for what a name cannot hold."""
    scratch = folder.absolute().with_name(f".{uuid.uuid4().hex}{PARTIAL}")
    try:
        scratch.mkdir(parents=True)
        for document in documents:
            stem = re.sub(
                r'^\.|[%/\\:*?"<>|\x00-\x1f]', lambda found: f"%{ord(found[0]):02X}", document.doc_key
            )
            for ending, text in BY_DOCUMENT[name](document).items():
                with (scratch / f"{stem}{ending}").open("xb") as stream:
                    stream.write(text.encode())
        if name == "brat":
            write_text(scratch / "annotation.conf", brat.CONFIGURATION)
        scratch.replace(folder)
    except OSError as error:
        raise DataError(f"could not be written: {error.strerror}.", folder) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _check_cells(documents: Sequence[Document], path: Path) -> None:
    for document in documents:
        tags = (tag for word in set(document.syntax or ()) for tag in word if isinstance(tag, str))
        labels = (
            document.genre,
            *set(document.speakers or ()),
            *(name.type for name in document.entities or ()),
        )
        for cell in chain([document.doc_key], set(document.words), filter(None, labels), tags):
            if UNWRITABLE_CELL.search(cell):
                place = f"{quoted(cell)}, of document {quoted(document.doc_key)}"
                raise DataError(f"columns cannot hold {place}. Write .jsonl instead.", path)


def _lost_fields(document: Document, name: str) -> Iterator[str]:
    if name == "jsonl" or (name == "conllu" and document.conllu):
        return
    has_columns = name in ("conll", "conllu")
    lost = {
        "genres": name != "conllu" and document.genre not in (None, genre_of(document.doc_key)),
        "dependency trees": name != "conllu" and any(word.head is not None for word in document.syntax or ()),
        "names": name != "conll" and document.entities,
        "speakers": not has_columns and document.speakers,
        "turns": document.turns,
        "mention labels": document.mention_labels,
        "typed links": document.links,
    }
    yield from (field for field, present in lost.items() if present)
