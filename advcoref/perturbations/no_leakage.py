"""No Leakage: the `rename` perturbation, with names that a training text lacks, and with a log of them."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..core.files import write_json
from ..data.corpus import Corpus
from ..data.formats.conll import rewrite_words
from ..data.formats.documents import format_of
from ..leakage.pools import part_for
from .builtin.rename import Rename
from .contract import Changed

log = logging.getLogger(__name__)

FORMAT_VERSION = 1  # of the log


def no_leakage(
    corpus: Corpus, split: str, train: Sequence[Document], seeds: Iterable[int], **options: Any
) -> Iterator[Any]:
    """The split under each seed's names. As in the paper, only mentions change and no name is used twice."""
    if corpus.language != Rename.language:
        raise AdvcorefError(f"No Leakage replaces names in English text, and {corpus.name} has none.")
    options = {"scope": "mentions", "reuse_names": False} | options
    return Rename().copies(corpus.items(split), seeds, train, **options)


def log_path(out: Path) -> Path:
    """It holds JSON, but a `.json` in a corpus's folder would be read as documents."""
    return out.with_name(f"{out.name}.log")


def write_no_leakage(
    corpus: Corpus, split: str | None, training: Corpus | None, seed: int, out: Path, **options: Any
) -> dict[str, Any]:
    """Write the renamed split and its log, and return the report. CoNLL keeps its other columns."""
    part = part_for(corpus, split)
    split = split or ("train" if part == "training" else "test")
    # A training split is large, and its part of the lists is the smaller one.
    options |= {"part": part, "reuse_names": part == "training"}
    (renamed,) = no_leakage(corpus, split, training.documents("train") if training else (), [seed], **options)
    if not training:
        log.warning(
            "%s has no training split, so leakage can't be measured and a model may have seen the new names. "
            "Give --train-data.",
            corpus.name,
        )
    if not corpus.fold and {format_of(path) for path in (out, *corpus.files(split))} == {"conll"}:
        rewrite_words(corpus.files(split), renamed.items, out)
    elif format_of(out) == "conllu":
        pairs = zip(corpus.documents(split), renamed.items, strict=True)
        corpus.write([replace(Changed.edited(0, old), document=new).whole([old]) for old, new in pairs], out)
    else:
        corpus.write(renamed.items, out)
    report = {
        "corpus": corpus.name,
        "split": split,
        "part": part,
        "train_corpus": training and training.name,
        **renamed.report,
    }
    replacements = [replacement._asdict() for replacement in renamed.replacements]
    write_json(
        log_path(out), {"format_version": FORMAT_VERSION, "report": report, "replacements": replacements}
    )
    return report
