"""A corpus in another format, with all that the format can hold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..core.errors import AdvcorefError
from .corpus import Corpus
from .destination import reserve_corpus
from .formats.documents import read_files
from .formats.writing import SINGLE_FILES


def with_reading(corpus: Corpus, *, identity: Sequence[str] = (), whole: bool = False) -> Corpus:
    """The corpus, with these two options of `read_documents`. A named corpus's reader takes none."""
    members = tuple(with_reading(member, identity=identity, whole=whole) for member in corpus.members)
    read = corpus.read
    if isinstance(read, partial) and read.func is read_files:
        read = partial(read, identity=identity, whole=whole)
    return replace(corpus, read=read, members=members, _items={})


def convert(
    corpus: Corpus, split: str | None, out: Path, *, identity: Sequence[str] = (), overwrite: bool = False
) -> int:
    """Write one split in the format that `out` names. Returns the number of documents, or of GAP's rows."""
    if split is None and (len(corpus.parts) > 1 or corpus.fold):
        raise AdvcorefError(f"{corpus.name} has several splits. Give --split: {', '.join(corpus.splits)}.")
    # Whether a file that holds one document is enough shows only after reading.
    documents = 1 if out.suffix.lower() in SINGLE_FILES else None
    output = reserve_corpus("data convert", out, corpus, overwrite=overwrite, documents=documents)
    items = with_reading(corpus, identity=identity, whole=True).items(split or corpus.splits[0])
    with output.writing():
        corpus.write(items, out, whole=True)
    return len(items)
