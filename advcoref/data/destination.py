"""Checks a command's `--out` before the long work that fills it."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..errors import DataError
from .corpus import Corpus
from .formats.writing import check_writable
from .textfile import extension


def check_destination(out: Path, corpus: Corpus, train: Corpus | None, others: Iterable[Path] = ()) -> None:
    """Refuse a name that cannot hold data of `corpus`'s kind, or that would replace an input."""
    inputs = [path for each in (corpus, train) if each for files in each.parts.values() for path in files]
    if out.is_dir():
        raise DataError("is a folder. Give --out the name of a file.", out)
    if out.exists() and any(map(out.samefile, [*inputs, *others])):
        raise DataError("is one of the inputs, which are never overwritten. Give --out another name.", out)
    folder = next(parent for parent in out.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise DataError(f"cannot be written, since {folder} is not a writable folder.", out)
    if not corpus.is_gap:
        check_writable(out)
    elif extension(out) not in (".tsv", ".csv"):
        raise DataError("names no format for GAP. End it in .tsv or .csv.", out)
