"""Writes a result's predictions, in a form that `score` and the official scorers read."""

import os
from collections.abc import Mapping
from pathlib import Path

from ..data.corpus import Corpus
from ..data.formats import check_writable, write_documents
from ..data.gap import write_gap_answers
from ..data.textfile import extension
from ..errors import DataError
from .result import Result


def check_destination(out: Path, corpus: Corpus, train: Corpus | None, model: Path) -> None:
    """Refuse, before the long work, a name that cannot be written or that would replace an input."""
    inputs = [path for each in (corpus, train) if each for files in each.parts.values() for path in files]
    if out.is_dir() or (out.exists() and any(map(out.samefile, [*inputs, *model.rglob("*.json")]))):
        raise DataError("is a folder or an input, and is never overwritten. Give --out another name.", out)
    folder = next(parent for parent in out.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise DataError(f"cannot be written, since {folder} is not a writable folder.", out)
    if corpus.kind != "gap":
        check_writable(out)
    elif extension(out) not in (".tsv", ".csv"):
        raise DataError("names no format for GAP answers. End it in .tsv or .csv.", out)


def write_predictions(result: Result, out: Path) -> None:
    if isinstance(result.predictions, Mapping):
        write_gap_answers(result.predictions, out)
    else:
        write_documents(result.predictions, out)
