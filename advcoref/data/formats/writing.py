"""Writes documents in the format that a file's name asks for."""

import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path

from ...core.document import Document
from ...core.edits import Edit, apply_edits
from ...core.errors import DataError
from ...core.files import PARTIAL, move_into_place, write_text
from ..faults import Faults, quoted, reporting
from ..textfile import extension, write_lines
from ..validation import genre_of
from . import brat, conll, conllu_writing, jsonlines, label_studio, webanno
from .conllu_details import meta_comments
from .documents import format_of, name_of_key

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
    """The format that `path` names. Raises unless it can hold so many `documents`; None is several."""
    suffix = path.suffix.lower()
    name = FOLDERS.get(suffix) or SINGLE_FILES.get(suffix) or format_of(path)
    if path.name.lower().endswith((".ls.json", ".label-studio.json")):
        name = "label-studio"
    if name is None or name not in (*WRITERS, *BY_DOCUMENT):
        raise DataError(f"names no format to write. End it in {ENDINGS}.", path)
    if suffix in SINGLE_FILES and documents != 1:
        raise DataError(f"holds only one document. Name a folder that ends in .{name}.", path)
    return name


def write_documents(documents: Iterable[Document], path: str | PathLike[str]) -> None:
    """Write documents to a file, or to a folder for brat and WebAnno.

    Args:
        documents: what to write. A notice names anything of theirs that the format cannot hold.
        path: its extension names the format, as for `advcoref data convert`. Add `.gz` to compress.
    """
    path, documents = Path(path), list(documents)
    name = check_writable(path, len(documents))
    if name in BY_DOCUMENT:  # people correct these files by hand, so they are never replaced
        for file in [path, path.with_suffix(".txt")] if path.suffix.lower() == ".ann" else [path]:
            if file.is_file() or any(file.glob("*")):
                raise DataError("exists already, and may hold someone's work. Choose another name.", file)
    with reporting(path) as faults:
        if name in ("conll", "conllu", *BY_DOCUMENT):
            documents = [_without_blank_sentences(document, faults) for document in documents]
            check_cells(documents, path)
        _note_losses(documents, name, faults)
        if name in WRITERS:
            lines = WRITERS[name](documents, faults)
            write_lines(path, ["[", ",\n".join(lines), "]"] if extension(path) == ".json" else lines)
        elif path.suffix.lower() in FOLDERS:
            _write_folder(documents, name, path)
        else:
            for ending, text in BY_DOCUMENT[name](documents[0]).items():
                write_text(path.with_suffix(ending), text)


def _write_folder(documents: Sequence[Document], name: str, folder: Path) -> None:
    """Write a folder, whole or not at all, with each file named for its document's key."""
    scratch = folder.absolute().with_name(f".{uuid.uuid4().hex}{PARTIAL}")
    try:
        scratch.mkdir(parents=True)
        for document in documents:
            for ending, text in BY_DOCUMENT[name](document).items():
                with (scratch / f"{name_of_key(document.doc_key)}{ending}").open("xb") as stream:
                    stream.write(text.encode())
        if name == "brat":
            write_text(scratch / "annotation.conf", brat.CONFIGURATION)
        move_into_place(scratch, folder)
    except OSError as error:
        raise DataError(f"could not be written: {error.strerror}.", folder) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _without_blank_sentences(document: Document, faults: Faults) -> Document:
    """Drop the sentences of one space that PreCo puts between paragraphs, as no column can hold them."""
    sentences = zip(document.sentences, document.sentence_spans, strict=True)
    blanks = {span.start for words, span in sentences if words == (" ",)}
    if not blanks or any(start == end and start in blanks for start, end in document.mentions):
        return document
    faults.notice("this format has no place for a sentence of one space, so those were dropped.")
    return apply_edits(document, map(Edit.replace, blanks))


def check_cells(documents: Sequence[Document], path: Path | str) -> None:
    """Raise if a word, a name or a tag would break the columns that it is written in."""
    for document in documents:
        tags = (tag for word in set(document.syntax or ()) for tag in word if isinstance(tag, str))
        name_types = (name.type for name in document.entities or ())
        labels = (document.genre, *set(document.speakers or ()), *name_types)
        for cell in chain([document.doc_key], set(document.words), filter(None, labels), tags):
            if UNWRITABLE_CELL.search(cell):
                culprit = f"{quoted(cell)}, of document {quoted(document.doc_key)}"
                raise DataError(f"columns cannot hold {culprit}. Write .jsonl instead.", path)


def _note_losses(documents: Sequence[Document], format_name: str, faults: Faults) -> None:
    # From CoNLL-U to CoNLL-U a document's lines are copied.
    rewritten = [document for document in documents if not (format_name == "conllu" and document.conllu)]
    if lost := dict.fromkeys(name for document in rewritten for name in _lost(document, format_name)):
        faults.notice(f"this format has no place for {', '.join(lost)}. JSON Lines would keep them.")
    if unread := dict.fromkeys(name for document in rewritten for name in document.unread):
        faults.notice(f"keep the original, since these are not read and so not written: {'; '.join(unread)}.")


def _lost(document: Document, format_name: str) -> Iterator[str]:
    if format_name == "jsonl":
        return
    has_columns, is_conllu = format_name in ("conll", "conllu"), format_name == "conllu"
    source, syntax = document.raw_text, set(document.syntax or ())
    has_bounds = not source or document.conllu_source  # other than the tokeniser's
    lost = {
        "the raw text and its offsets": format_name == "conll" and source,
        "the spacing between sentences": format_name == "webanno" and _has_spacing(document),
        "the bounds of words and sentences": format_name in ("brat", "label-studio") and has_bounds,
        "genres": not is_conllu and document.genre not in (None, genre_of(document.doc_key)),
        "CoNLL headers": not has_columns and document.conll_header,
        "lemmas and tags": not has_columns and any(word.lemma or word.xpos for word in syntax),
        "universal tags and morphology": not is_conllu
        and any(word.upos or word.morphology for word in syntax),
        "dependency trees": not is_conllu and any(word.head is not None for word in syntax),
        "names": format_name != "conll" and document.entities,
        "speakers": not has_columns and document.speakers,
        "turns": document.turns,
        "mention labels": document.mention_labels,
        "typed links": document.links,
    }
    yield from (name for name, present in lost.items() if present)
    fields = document.other_fields or {}
    held = {"label-studio": fields, "conllu": meta_comments(fields)}.get(format_name, {})
    yield from (f"the field {quoted(name)}" for name in fields if name not in held)


def _has_spacing(document: Document) -> bool:
    """Whether anything but new lines stands before its sentences. WebAnno keeps only that gap's length."""
    if not document.raw_text:
        return False
    text, offsets = document.raw_text
    starts = (span.start for span in document.sentence_spans if span.start <= span.end)
    gaps = (text[offsets[word - 1][1] if word else 0 : offsets[word][0]] for word in starts)
    return any(gap.strip("\n") for gap in gaps)
