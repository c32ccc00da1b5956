"""A corpus in another format, with all that the format can hold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..core.errors import AdvcorefError
from .corpus import Corpus
from .destination import corpus_files, reserve_corpus
from .formats.conllu_details import with_details
from .formats.documents import read_files
from .formats.gap import write_gap
from .formats.writing import SINGLE_FILES, write_documents


def with_reading(corpus: Corpus, *, identity: Sequence[str] = (), whole: bool = False) -> Corpus:
    """The corpus, with the user's own files read under these two options of `read_documents`."""
    members = tuple(with_reading(member, identity=identity, whole=whole) for member in corpus.members)
    read = corpus.read
    if isinstance(read, partial) and read.func is read_files and not corpus.is_gap:
        read = partial(read, identity=identity, whole=whole)
    return replace(corpus, read=read, members=members, _documents={})


def convert(
    corpus: Corpus, split: str | None, out: Path, *, identity: Sequence[str] = (), overwrite: bool = False
) -> int:
    """Write one split in the format that `out` names. Returns the number of documents, or of GAP's rows."""
    if split is None and (len(corpus.parts) > 1 or corpus.fold):
        raise AdvcorefError(f"{corpus.name} has several splits. Give --split: {', '.join(corpus.splits)}.")
    split, inputs = split or corpus.splits[0], corpus_files(corpus, *corpus.members)
    inputs += [file.with_suffix(".txt") for file in inputs if file.suffix == ".ann"]
    # Whether a file that holds one document is enough shows only after reading.
    documents = 1 if out.suffix.lower() in SINGLE_FILES else None
    output = reserve_corpus(
        "data convert", out, overwrite=overwrite, is_gap=corpus.is_gap, documents=documents, inputs=inputs
    )
    if corpus.is_gap:
        examples = corpus.gap_examples(split)
        with output.writing():
            write_gap(examples, out, other_columns=True)
        return len(examples)
    read = with_reading(corpus, identity=identity, whole=True).documents(split)
    # A named corpus has a reader of its own, which takes no options.
    whole = [document if document.other_fields is not None else with_details(document) for document in read]
    with output.writing():
        write_documents(whole, out)
    return len(whole)
