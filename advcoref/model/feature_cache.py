"""A frozen encoder's features on disk, one file a document, shared by all runs."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock, Timeout
from torch import Tensor

from ..cache import FEATURES, trim_features
from ..document import Document
from ..edits import excerpt
from ..files import cache_dir, json_hash, replacing
from ..network.encoder.transformer import PretrainedEncoder
from ..network.packing import PIECE_WORDS, pack, piece_ranges

_FORMAT_VERSION = 1  # raise it when the way words become features changes
_TRIM_WORDS = 20_000  # trimming lists the whole cache, which is too slow to do for every batch


class FeatureCache:
    def __init__(self, transformer: PretrainedEncoder):
        self.transformer = transformer
        self._untrimmed = _TRIM_WORDS  # encoded since the cache was last brought within its limit

    @cached_property
    def revision(self) -> str:
        """A hash of the weights themselves: a name or a folder may hold something else tomorrow."""
        encoder = self.transformer
        vocabulary = encoder.tokenizer.get_vocab()
        sample = encoder.tokenizer(" Café NOIR, s'il")["input_ids"]  # shows casing and normalisation
        return encoder.weights_hash(
            _FORMAT_VERSION, vocabulary, sample, encoder.layers, encoder.segment_length
        )[:24]

    def missing(self, documents: Iterable[Document]) -> list[Document]:
        """The documents whose entries are absent or damaged."""
        return [document for document in documents if document.words and self._open(document) is None]

    def fill(
        self, documents: Sequence[Document], on_progress: Callable[[int, int], None] | None = None
    ) -> None:
        """Encode the documents that are missing. Progress is counted in words."""
        waiting = self.missing(documents)
        total = left = sum(len(document.words) for document in waiting)
        with closing(self._claim(waiting)) as groups:  # an error must free the lock at once
            for group in groups:
                if on_progress:
                    on_progress(total - left, total)
                if unread := self.missing(group):
                    self._encode(unread)
                left -= sum(len(document.words) for document in group)
        self._untrimmed += total
        if total and self._untrimmed >= _TRIM_WORDS:
            self._untrimmed = 0
            trim_features(keep=map(self._path, documents))
        if total and on_progress:
            on_progress(total, total)

    def _claim(self, waiting: list[Document]) -> Generator[list[Document], None, None]:
        """Groups, each locked while the caller has it. Those that another run is encoding come last."""
        busy = []
        while waiting:
            group = next(pack(waiting, lambda document: len(document.words), PIECE_WORDS))
            try:
                with _locked(self._path(group[0]), blocking=False):
                    # Stopping where another run's work ends makes the next group the same as its own.
                    group = list(takewhile(lambda own: self._open(own) is not None, group)) or group
                    yield group
            except Timeout:
                busy.append(group)
            waiting = waiting[len(group) :]
        for group in busy:
            with _locked(self._path(group[0]), blocking=True):
                yield group

    def _encode(self, documents: Sequence[Document]) -> None:
        pieces = [excerpt(document, *bounds) for document in documents for bounds in piece_ranges(document)]
        runs = pack(pieces, lambda piece: len(piece.words), PIECE_WORDS)
        features = torch.cat([self.transformer.features(run).cpu() for run in runs])
        for document, rows in zip(
            documents, features.split([len(own.words) for own in documents]), strict=True
        ):
            with replacing(self._path(document)) as scratch, scratch.open("wb") as stream:
                np.save(stream, rows.numpy())

    def read(self, document: Document, start: int = 0, stop: int | None = None) -> Tensor:
        """[words, layers, size] for a range of words. Only that range is read from disk."""
        if (stored := self._open(document)) is None:
            self.fill([document])
            stored = np.load(self._path(document), mmap_mode="r")
        with suppress(OSError):  # the least recently used go first
            os.utime(self._path(document))
        return torch.from_numpy(np.array(stored[start:stop]))

    def _open(self, document: Document) -> np.ndarray | None:
        try:
            stored: np.ndarray = np.load(self._path(document), mmap_mode="r")
        except (OSError, ValueError, EOFError):
            return None
        whole = stored.shape == (len(document.words), len(self.transformer.layers), self.transformer.size)
        return stored if whole else None

    def _path(self, document: Document) -> Path:
        return cache_dir(
            FEATURES,
            self.revision + "-bf16" * self.transformer.uses_bf16,
            f"{json_hash(document.sentences)[:32]}.npy",
        )


@contextmanager
def _locked(entry: Path, *, blocking: bool) -> Iterator[None]:
    path = entry.with_suffix(".lock")
    with FileLock(path, blocking=blocking):
        yield
        with suppress(OSError):  # whoever comes later finds the entry itself
            path.unlink()
