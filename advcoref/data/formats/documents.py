"""Reads documents from files, in whichever format the file is."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...core.document import Document
from ...core.errors import DataError
from ..faults import Faults, quoted, reporting
from ..relations import Relations
from ..textfile import bare_name, extension, read_text
from ..validation import Located, genre_of, validated
from . import brat, conll, conllu, inception, jsonlines, webanno
from .ancor import read_ancor
from .conllu_details import with_details
from .docbin import read_docbin
from .webanno_layers import Layer, declared_layers

EXTENSIONS = {
    ".conll": "conll",
    ".conllu": "conllu",
    ".jsonl": "jsonl",
    ".jsonlines": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".tei": "tei",
    ".ann": "brat",
    ".spacy": "spacy",
}
SIGNS = {  # tried in this order on a file's beginning
    "jsonl": re.compile(r'\A\s*(?:\[\s*)?\{\s*"'),
    "webanno": webanno.SIGN,
    "tei": re.compile(r"\A\s*<(?:\?xml|TEI|tei)"),
    "ua": re.compile(r"^#[ \t]*global\.columns.*\bIDENTITY\b|^\d.*\s\(EntityID=", re.MULTILINE),
    "conll": re.compile(r"^[ \t]*#[ \t]*begin[ \t]+document", re.IGNORECASE | re.MULTILINE),
    "conllu": re.compile(r"^#[ \t]*(?:newdoc|sent_id)|^1(?:\t[^\t\n]+){8}\t(?:_|.*=.*)$", re.MULTILINE),
    "gap": re.compile(r"pronoun[-_ ]offset", re.IGNORECASE),
}
REFUSALS = {
    "ua": "is in Universal Anaphora's exploded format (CoNLL-UA), which is not read. Give its compact form, "
    "which is CorefUD's CoNLL-U with `Entity=`, or CoNLL-2012.",
    "gap": "is a GAP table, which has no documents or chains.",
    None: "is not CoNLL-2012, CoNLL-U, JSON Lines, brat, WebAnno TSV, .spacy or ANCOR's TEI.",
}
# What a file system or INCEpTION refuses in a name. brat takes `%`, `#` and `?` for parts of its URL.
REFUSED_IN_NAME = re.compile(r"""^[.-]|[/\\:*?"<>|\x00-\x1f#%&{}$!@+'`=~]""")
ESCAPED_IN_NAME = re.compile(r"~([0-7][0-9A-F])~")


def read_documents(path: str | PathLike[str], **options: Any) -> list[Document]:
    """Read a file, or every file under a folder. A fault raises an error that names its file and line.

    Args:
        path: the file or folder. Its format is told by its content and its extension.
        repair: False keeps repeated mentions and the file's order of chains, as the reference scorer does.
        predicted: True reads a system's output, whose chains in JSON Lines may be under `predicted_clusters`.
        field: the field of JSON Lines that holds that output's chains, if it is another.
        language: the code that chooses the tokeniser for raw text, by default `en`.
        identity: the labels of the relations that make chains in an annotation tool's files, if they are
            not the usual ones. "" stands for a link with no label.
        whole: True also keeps the fields that no command reads, so that `write_documents` writes them again.

    Returns:
        The documents, in the order of their files.
    """
    with reporting() as faults:
        return read_files(document_files(Path(path)), faults, **options)


def read_files(
    paths: Iterable[Path],
    faults: Faults,
    *,
    repair: bool = True,
    predicted: bool = False,
    field: str | None = None,
    language: str = "en",
    identity: Sequence[str] = (),
    whole: bool = False,
) -> list[Document]:
    """The documents of `paths`, as far as they can be read. What is wrong with them goes to `faults`."""
    documents: list[Document] = []
    first_seen: dict[str, str] = {}
    paths, relations, earlier = list(paths), Relations(faults, identity), len(faults.errors)
    all_layers = cache(partial(_webanno_layers, paths))

    def parse(path: Path) -> Iterable[Located]:
        format_name, text = _identify(path, faults)
        if field and format_name != "jsonl":
            raise DataError("is not JSON Lines, so it has no fields. Leave out --response-field.")
        match format_name:
            case "conll":
                return conll.parse(text, bare_name(path), faults)
            case "conllu":
                return conllu.parse(text, bare_name(path), faults)
            case "jsonl":
                return jsonlines.parse(text, bare_name(path), faults, relations, predicted, field, language)
            case "brat":
                return _with_genres(brat.parse(text, path, _key_of_file(path), faults, language, relations))
            case "webanno":
                return _with_genres(webanno.parse(text, _key_of_file(path), faults, relations, all_layers))
            case "tei":
                return [(None, replace(read_ancor(path, faults), unread=("the rest of TEI's markup",)))]
            case "spacy":
                return _with_genres(read_docbin(path, faults, language))
        raise DataError(REFUSALS[format_name])

    for path in paths:
        with faults.reading(path):
            before = len(documents), len(faults.errors)
            for line, document in parse(path):
                if first := first_seen.get(document.doc_key):
                    key = quoted(document.doc_key)
                    faults.error(f"document {key} is already at {first}. Rename or remove one.", line)
                first_seen.setdefault(document.doc_key, f"{path}:{line or 1}")
                if not whole:
                    document = replace(document, other_fields=None, unread=())
                document = validated(document, faults, line, repair=repair)
                documents.append(with_details(document) if whole else document)
            if before == (len(documents), len(faults.errors)):
                faults.error("holds no documents.")
    if len(faults.errors) == earlier:  # a file that failed might have made the labels' meaning clear
        relations.settle()
    return documents


def format_of(path: Path) -> str | None:
    """What a file's extension says it is. CoNLL-2012's own files end in `.v4_gold_conll` and the like."""
    suffix = extension(path)
    return "conll" if suffix.endswith("_conll") else EXTENSIONS.get(suffix)


def holds_documents(path: Path) -> bool:
    return bool(format_of(path)) or _is_webanno(path)


def files_under(folder: Path) -> list[Path]:
    """Every file, in a fixed order and through links. Hidden ones, as editors leave, are skipped."""
    files, seen = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = [
            name
            for name in sorted(folders)
            if name[0] != "." and os.path.realpath(Path(parent, name)) not in seen
        ]
        files += [Path(parent, name) for name in names if name[0] != "."]
    return sorted(files)


def document_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    present = files_under(path)
    files = inception.one_file_each([file for file in present if holds_documents(file)])
    gold = {file.with_suffix("") for file in files if file.name.endswith("gold_conll")}
    files = [file for file in files if file.name.endswith("gold_conll") or file.with_suffix("") not in gold]
    if not files:
        for file in (file for file in present if extension(file) == ".conllua"):
            raise DataError(REFUSALS["ua"], file)
        raise DataError(f"holds no file that ends in {', '.join(EXTENSIONS)} or _conll.", path)
    return files


def _identify(path: Path, faults: Faults) -> tuple[str | None, str]:
    """A file's format, by its content or else its extension, and the text that showed it."""
    named = format_of(path)
    text = "" if named in ("tei", "spacy") else read_text(path, faults)
    signs = (name for name, sign in SIGNS.items() if sign.search(text[:20_000]))
    shown = next((name for name in signs if name != "gap" or not named), named)
    return named if named == "brat" else shown, text


def _with_genres(documents: Iterable[Located]) -> Iterable[Located]:
    return ((line, replace(document, genre=genre_of(document.doc_key))) for line, document in documents)


def _key_of_file(path: Path) -> str:
    """Undoes `name_of_key`, and also the `%2F` of release 0.1's files."""
    name = unquote(bare_name(inception.document_folder(path) or path))
    return ESCAPED_IN_NAME.sub(lambda match: chr(int(match[1], 16)), name)


def _is_webanno(path: Path) -> bool:
    return extension(path) == ".tsv" and bool(webanno.SIGN.match(read_text(path, Faults())))


def _webanno_layers(paths: Iterable[Path]) -> list[Layer]:
    """The layers that any of the files declares. Each file declares only those that it uses."""
    texts = (read_text(path, Faults()) for path in paths if extension(path) == ".tsv")
    return [layer for text in texts for layer in declared_layers(text)]


def name_of_key(key: str) -> str:
    """A key as the name of its file, in brat and WebAnno: `nw/a` becomes `nw~2F~a`."""
    return REFUSED_IN_NAME.sub(lambda match: f"~{ord(match[0]):02X}~", key)
