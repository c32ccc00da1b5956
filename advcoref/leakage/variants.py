"""Renamed copies of a training set, from names that no evaluation uses."""

import logging
from collections.abc import Sequence
from functools import lru_cache

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..data.corpus import open_corpus
from .documents import Renamer
from .orthography import vocabulary

log = logging.getLogger(__name__)


class TrainingRenamer(Renamer):
    """Draws from the training part of each pool. It runs no parser, so every machine finds the same heads."""

    _part = "training"

    def _words_to_avoid(self) -> frozenset[str]:
        words = super()._words_to_avoid() | _words_of_gap("starter-gap")
        try:
            return words | _words_of_gap("gap")
        except AdvcorefError as error:
            log.warning("GAP is not available, so its names may be among the new training names. %s", error)
            return words


def _words_of_gap(name: str) -> frozenset[str]:
    corpus = open_corpus(name)
    return vocabulary(example.text for split in corpus.splits for example in corpus.gap_examples(split))


@lru_cache(maxsize=1)  # asked for again in every epoch
def training_variants(train: tuple[Document, ...], count: int) -> Sequence[Sequence[Document]]:
    """`count` renamed copies of `train`, which are the same in every run."""
    renamer = TrainingRenamer(train, train, scope="all")
    return [renamer.rename(seed).documents for seed in range(count)]
