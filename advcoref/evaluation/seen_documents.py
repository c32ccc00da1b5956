"""Finds test documents that a model has trained on, as when one corpus is cut into splits in two ways."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..core.errors import AdvcorefError
from ..core.runs import Run, find_folder
from ..data.corpora.catalogue import origins
from ..data.corpora.entry import Entry
from ..data.corpora.layout import SPLIT_NAMES
from ..data.corpus import Corpus, member_sources, open_corpus
from .training_data import training_source


def refuse_seen(name: str, run: Run, recorded: str | None, corpus: Corpus, split: str) -> None:
    """Raise if the model called `name` has trained on any of the split, unless that is `train` itself."""
    if SPLIT_NAMES.get(split) != "train" and (seen := count_seen(run, recorded, corpus, split)):
        raise AdvcorefError(
            f"{name} has trained on {seen:,} of these {len(corpus.documents(split)):,} documents of "
            f"{corpus.name}, so its score would be too high. Test it on other data, such as its own "
            "held-out documents. To score training documents on purpose, give --split train."
        )


def count_seen(run: Run, recorded: str | None, corpus: Corpus, split: str) -> int:
    """How many of the split's documents a model, or one that it was adapted from, has trained on.

    Only training data from the same named corpus or the same path is read, so nothing else is downloaded.

    Args:
        run: the model's folder.
        recorded: the corpus that its config names, which serves if the folder has no `run.json`.
    """
    if corpus.kind != Entry.kind:  # a challenge set, which cannot be trained on
        return 0
    learnt = set()
    for source, split_seed in _training_sources(run, recorded):
        is_cut_alike = source == corpus.source and corpus.is_split and corpus.split_seed in (None, split_seed)
        if origins(source) & origins(corpus.source) and not is_cut_alike:
            with suppress(AdvcorefError):  # it may have been moved since
                train = open_corpus(source, split_seed=split_seed, language=corpus.language).documents(
                    "train"
                )
                learnt |= {document.words for document in train}
    return sum(document.words in learnt for document in corpus.documents(split)) if learnt else 0


def _training_sources(run: Run, recorded: str | None) -> Iterator[tuple[str, int | None]]:
    """Each corpus of the model and of its parents, with the seed that split it."""
    visited: set[Path] = set()
    while run.path not in visited:
        visited.add(run.path)
        source, split_seed = training_source(run, recorded)
        for place, member in enumerate(member_sources(source) if source else ()):
            yield member, None if place else split_seed  # a mixture's later members are not split
        if run.exists and (parent := run.read_record().config.get("init_from")):
            run, recorded = Run(find_folder(parent)), None
