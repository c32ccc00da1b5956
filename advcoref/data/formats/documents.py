"""Documents from and to files, in whichever format the file is."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path

from ...document import Document
from ...errors import DataError
from ..faults import Faults, quoted, reporting
from ..textfile import bare_name, extension, read_text, write_lines
from ..validation import Located, genre_of, validated
from . import conll, conllu, jsonlines
from .ancor import read_ancor

EXTENSIONS = {
    ".conll": "conll",
    ".conllu": "conllu",
    ".jsonl": "jsonl",
    ".jsonlines": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".tei": "tei",
}
WRITERS = {"conll": conll.render, "conllu": conllu.render, "jsonl": jsonlines.render}
SIGNS = {  # tried in this order on a file's beginning
    "jsonl": re.compile(r'\A\s*(?:\[\s*)?\{\s*"'),
    "tei": re.compile(r"\A\s*<(?:\?xml|TEI|tei)"),
    "conll": re.compile(r"^[ \t]*#[ \t]*begin[ \t]+document", re.IGNORECASE | re.MULTILINE),
    "conllu": re.compile(r"^#[ \t]*(?:newdoc|sent_id)|^1(?:\t[^\t\n]+){8}\t(?:_|.*=.*)$", re.MULTILINE),
    "gap": re.compile(r"pronoun[-_ ]offset", re.IGNORECASE),
}
UNWRITABLE_CELL = re.compile(r"\A(?: |\Z)| \Z|[\t\r\n\0]")


def read_documents(
    path: str | PathLike[str], *, repair: bool = True, predicted: bool = False, field: str | None = None
) -> list[Document]:
    """The documents of a file, or of every file under a folder.

    Args:
        repair: False leaves repeated mentions, and chains in the file's order, as the reference scorer does.
        predicted: read a system's output, whose chains in JSON Lines may be under `predicted_clusters`.
        field: the field of JSON Lines that holds that output's chains, if it is another.
    """
    with reporting() as faults:
        return read_files(document_files(Path(path)), faults, repair=repair, predicted=predicted, field=field)


def read_files(
    paths: Iterable[Path],
    faults: Faults,
    *,
    repair: bool = True,
    predicted: bool = False,
    field: str | None = None,
) -> list[Document]:
    """The documents of `paths`, as far as they can be read. What is wrong with them goes to `faults`."""
    documents: list[Document] = []
    places: dict[str, str] = {}
    for path in paths:
        with faults.reading(path):
            before = len(documents), len(faults.errors)
            for line, document in _parse(path, faults, predicted, field):
                if first := places.get(document.doc_key):
                    message = (
                        f"document {quoted(document.doc_key)} is already at {first}. Rename or remove one."
                    )
                    faults.error(message, line)
                places.setdefault(document.doc_key, f"{path}:{line or 1}")
                documents.append(validated(document, faults, line, repair=repair))
            if before == (len(documents), len(faults.errors)):
                faults.error("holds no documents.")
    return documents


def format_of(path: Path) -> str | None:
    """What a file's extension says it is. CoNLL-2012's own files end in `.v4_gold_conll` and the like."""
    suffix = extension(path)
    return "conll" if suffix.endswith("_conll") else EXTENSIONS.get(suffix)


def files_under(folder: Path) -> list[Path]:
    """Every file, in a fixed order and through links. Hidden ones, as editors leave, are skipped."""
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = [
            name
            for name in sorted(folders)
            if name[0] != "." and os.path.realpath(Path(parent, name)) not in seen
        ]
        found += [Path(parent, name) for name in names if name[0] != "."]
    return sorted(found)


def document_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [file for file in files_under(path) if format_of(file)]
    gold = {file.with_suffix("") for file in files if file.name.endswith("gold_conll")}
    files = [file for file in files if file.name.endswith("gold_conll") or file.with_suffix("") not in gold]
    if not files:
        raise DataError(f"holds no file that ends in {', '.join(EXTENSIONS)} or _conll.", path)
    return files


def _parse(path: Path, faults: Faults, predicted: bool, field: str | None) -> Iterable[Located]:
    named = format_of(path)
    text = "" if named == "tei" else read_text(path, faults)
    signs = (
        name for name, sign in SIGNS.items() if sign.search(text[:20_000]) and (name != "gap" or not named)
    )
    found = next(signs, named)
    if field and found != "jsonl":
        raise DataError("is not JSON Lines, so it has no fields. Leave out --response-field.", path)
    match found:
        case "conll":
            return conll.parse(text, bare_name(path), faults)
        case "conllu":
            return conllu.parse(text, bare_name(path), faults)
        case "jsonl":
            return jsonlines.parse(text, bare_name(path), faults, predicted=predicted, field=field)
        case "tei":
            return [(None, read_ancor(path, faults))]
        case "gap":
            raise DataError("is a GAP table, which has no documents or chains.", path)
    raise DataError("is not CoNLL-2012, CoNLL-U, JSON Lines or ANCOR's TEI.", path)


def check_writable(path: Path) -> str:
    """The format that `path` would be written in. Call this before long work, to refuse a bad name early."""
    name = format_of(path)
    if name is None or name not in WRITERS:
        raise DataError(
            "names no format to write. End it in .jsonl, .conll or .conllu (and .gz if you like).", path
        )
    return name


def write_documents(documents: Iterable[Document], path: str | PathLike[str]) -> None:
    """Write in the format that the extension names. Only JSON Lines holds every field."""
    path, documents = Path(path), list(documents)
    name = check_writable(path)
    with reporting(path) as faults:
        if name != "jsonl":
            _check_cells(documents, path)
            if lost := sorted({field for document in documents for field in _lost_fields(document, name)}):
                faults.notice(f"this format has no place for {', '.join(lost)}. JSON Lines would keep them.")
        lines = WRITERS[name](documents, faults)
        write_lines(path, ["[", ",\n".join(lines), "]"] if extension(path) == ".json" else lines)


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
    columns = name == "conll"
    lost = {
        "genres": columns and document.genre not in (None, genre_of(document.doc_key)),
        "dependency trees": columns and any(word.head is not None for word in document.syntax or ()),
        "names": not columns and document.entities,
        "turns": document.turns,
        "mention labels": document.mention_labels,
        "typed links": document.links,
    }
    return (field for field, present in lost.items() if present)
