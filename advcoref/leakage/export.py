"""Writes a renamed split of a corpus, with the log of its replacements beside it."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..core.files import write_json
from ..data.corpus import Corpus, open_corpus
from ..data.destination import check_destination
from ..data.formats import write_documents
from ..data.formats.conll import rewrite_words
from ..data.formats.documents import format_of
from ..data.formats.gap import write_gap
from .documents import Renamed, rename_documents
from .gap import RenamedGap, rename_gap

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


def log_path(out: Path) -> Path:
    """It holds JSON, but a `.json` in a corpus's folder would be read as documents."""
    return out.with_name(f"{out.name}.log")


def export(
    corpus: Corpus, split: str, out: Path, *, train_data: str | None = None, seed: int = 0, **options: Any
) -> dict[str, Any]:
    """Write the split to `out` and return the report. From CoNLL to CoNLL, all other columns stay."""
    if corpus.language != "en":
        raise AdvcorefError(
            f"Renaming knows only English names, and {corpus.name} is in {corpus.language!r}."
        )
    training = _training_corpus(corpus, train_data)
    check_destination(out, corpus, training)
    train: Sequence[Document] = training.documents("train") if training else ()
    renamed: Renamed | RenamedGap
    if corpus.is_gap:
        renamed = rename_gap(corpus.gap_examples(split), train, seed=seed, **options)
        write_gap(renamed.examples, out)
    else:
        renamed = rename_documents(corpus.documents(split), train, seed=seed, **options)
        if not corpus.fold and {format_of(path) for path in (out, *corpus.files(split))} == {"conll"}:
            rewrite_words(corpus.files(split), renamed.documents, out)
        else:
            write_documents(renamed.documents, out)
    report = {
        "corpus": corpus.name,
        "split": split,
        "train_corpus": training and training.name,
    } | renamed.report
    replacements = [replacement._asdict() for replacement in renamed.replacements]
    write_json(
        log_path(out), {"format_version": FORMAT_VERSION, "report": report, "replacements": replacements}
    )
    return report


def _training_corpus(corpus: Corpus, train_data: str | None) -> Corpus | None:
    if train_data is not None:
        return open_corpus(train_data)
    if corpus.is_gap:  # nobody trains on GAP here
        training = open_corpus("starter" if corpus.name == "starter-gap" else None)
        log.info("New names are kept out of %s's training text. --train-data names another.", training.name)
        return training
    if "train" in corpus.parts or corpus.fold:
        return corpus
    log.warning(
        "%s has no training split, so leakage can't be measured and a model may have seen the new names. "
        "Give --train-data.",
        corpus.name,
    )
    return None
