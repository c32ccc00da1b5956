"""What an encoder's frozen layers make of a text, on disk: one file a document, shared by all runs."""

import os
from bisect import bisect_left
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock, Timeout
from torch import Tensor

from ..core.cache import FEATURES, trim_features
from ..core.document import Document
from ..core.edits import excerpt
from ..core.files import cache_dir, json_hash, replacing
from ..network.batch import NO_WORD, Segments
from ..network.encoder.transformer import PretrainedEncoder
from ..network.packing import PIECE_WORDS, pack, piece_ranges

_FORMAT_VERSION = 1  # raise it when the way words become features changes
_TRIM_WORDS = 20_000  # trimming lists the whole cache, which is too slow to do for every batch


class FeatureCache:
    """For a frozen encoder. An entry has a row for each word."""

    def __init__(self, encoder: PretrainedEncoder):
        self.encoder = encoder
        self._untrimmed = _TRIM_WORDS  # encoded since the cache was last brought within its limit

    @cached_property
    def revision(self) -> str:
        """A hash of the encoder's weights, since the model behind a name or a folder can change."""
        encoder = self.encoder
        vocabulary = encoder.tokenizer.get_vocab()
        sample = encoder.tokenizer(" Café NOIR, s'il")["input_ids"]  # shows casing and normalisation
        return encoder.weights_hash(
            _FORMAT_VERSION, vocabulary, sample, self._contents(), encoder.segment_length
        )[:24]

    def _contents(self) -> object:
        return self.encoder.layers

    def missing(self, documents: Iterable[Document]) -> list[Document]:
        """The documents whose entries are absent or damaged, as the encoder reads them."""
        recased = map(self.encoder.recased, documents)
        return [document for document in recased if document.words and self._open(document) is None]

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
            trim_features(keep=map(self._path, map(self.encoder.recased, documents)))
        if total and on_progress:
            on_progress(total, total)

    def _claim(self, waiting: list[Document]) -> Generator[list[Document], None, None]:
        """Groups, each locked while the caller has it. Those that another run is encoding come last."""
        busy = []
        while waiting:
            group = next(pack(waiting, lambda document: len(document.words), PIECE_WORDS))
            try:
                with _locked(self._path(group[0]), blocking=False):
                    # End the group where another run's finished work ends, so that both form the same groups.
                    group = list(takewhile(lambda document: self._open(document) is not None, group)) or group
                    yield group
            except Timeout:
                busy.append(group)
            waiting = waiting[len(group) :]
        for group in busy:
            with _locked(self._path(group[0]), blocking=True):
                yield group

    @torch.no_grad()
    def _encode(self, documents: Sequence[Document]) -> None:
        pieces = [excerpt(document, *bounds) for document in documents for bounds in piece_ranges(document)]
        runs = list(pack(pieces, lambda piece: len(piece.words), PIECE_WORDS))
        entries = self._entries(runs, [len(document.words) for document in documents])
        for document, entry in zip(documents, entries, strict=True):
            with replacing(self._path(document)) as scratch, scratch.open("wb") as stream:
                np.save(stream, entry)

    def _entries(self, runs: list[list[Document]], sizes: list[int]) -> list[np.ndarray]:
        """An entry for each document, from runs of their pieces and the number of words in each."""
        features = torch.cat([self.encoder.features(run).cpu() for run in runs])
        return [rows.numpy() for rows in features.split(sizes)]

    def read(self, ranges: Sequence[tuple[Document, int, int]]) -> Tensor | Segments:
        """A batch's features, from its (document, first word, stop) ranges. Only those are read from disk."""
        return torch.from_numpy(
            np.concatenate([self._entry(text)[start:stop] for text, start, stop in ranges])
        )

    def _entry(self, document: Document) -> np.ndarray:
        if (stored := self._open(document)) is None:
            self.fill([document])
            stored = np.load(self._path(document), mmap_mode="r")
        with suppress(OSError):  # the least recently used go first
            os.utime(self._path(document))
        return stored

    def _open(self, document: Document) -> np.ndarray | None:
        try:
            stored: np.ndarray = np.load(self._path(document), mmap_mode="r")
        except (OSError, ValueError, EOFError):
            return None
        return stored if self._is_whole(stored, len(document.words)) else None

    def _is_whole(self, entry: np.ndarray, words: int) -> bool:
        return entry.shape == (words, len(self.encoder.layers), self.encoder.size)

    def _path(self, document: Document) -> Path:
        return cache_dir(
            FEATURES,
            self.revision + "-bf16" * self.encoder.uses_bf16,
            f"{json_hash(document.sentences)[:32]}.npy",
        )


class LowerLayerCache(FeatureCache):
    """For an encoder whose upper layers are tuned. An entry has a row for each subword of each segment."""

    @property
    def _layers(self) -> list[int]:
        return self.encoder.kept_layers(self.encoder.frozen_depth)

    @cached_property
    def _row(self) -> np.dtype:
        shape = (len(self._layers), self.encoder.size)
        # `first` and `last` are words of the row's segment. States are not rounded, as more layers follow.
        return np.dtype(
            [*((name, "i4") for name in ("word", "segment", "first", "last")), ("states", "f4", shape)]
        )

    def _contents(self) -> object:
        return {"subword states": self._layers}

    def _entries(self, runs: list[list[Document]], sizes: list[int]) -> list[np.ndarray]:
        segments, done = list[np.ndarray](), 0
        for run in runs:
            encoded = self.encoder.run_lower_layers(run, self.encoder.frozen_depth)
            rows = np.zeros(len(encoded.words), self._row)
            rows["word"], rows["states"] = encoded.words, encoded.states.cpu().numpy()
            for segment in np.split(rows, np.cumsum(encoded.lengths)[:-1]):
                _shift_words(segment, done)
                words = segment["word"][segment["word"] != NO_WORD]
                segment["segment"], segment["first"], segment["last"] = len(segments), words[0], words[-1]
                segments.append(segment)
            done += sum(len(piece.words) for piece in run)
        rows, starts = np.concatenate(segments), np.cumsum([0, *sizes])
        entries = np.split(rows, np.searchsorted(rows["first"], starts[1:-1]))
        for entry, start in zip(entries, starts, strict=False):
            _shift_words(entry, -start)
            entry["first"] -= start
            entry["last"] -= start
        return entries

    def read(self, ranges: Sequence[tuple[Document, int, int]]) -> Segments:
        """The whole segments that each range touches, so that its words have the context that they had."""
        parts, lengths, done = [], [], 0
        for document, start, stop in ranges:
            entry = self._entry(document)
            rows = np.array(entry[bisect_left(entry["last"], start) : bisect_left(entry["first"], stop)])
            rows["word"][(rows["word"] < start) | (rows["word"] >= stop)] = NO_WORD
            _shift_words(rows, done - start)
            parts.append(rows)
            lengths += np.unique(rows["segment"], return_counts=True)[1].tolist()
            done += stop - start
        rows = np.concatenate(parts)
        states = torch.tensor(rows["states"].copy(), dtype=self.encoder.transformer.dtype)
        return Segments(states, rows["word"].tolist(), lengths, self.encoder.frozen_depth)

    def _is_whole(self, entry: np.ndarray, words: int) -> bool:
        return entry.dtype == self._row and entry.ndim == 1 and entry["last"][-1:].tolist() == [words - 1]


def open_cache(encoder: PretrainedEncoder | None) -> FeatureCache | None:
    """The cache of the encoder's frozen layers. None if it has none."""
    if not (encoder and encoder.frozen_depth):
        return None
    return LowerLayerCache(encoder) if encoder.tuning else FeatureCache(encoder)


def _shift_words(rows: np.ndarray, by: int) -> None:
    rows["word"][rows["word"] != NO_WORD] += by


@contextmanager
def _locked(entry: Path, *, blocking: bool) -> Iterator[None]:
    path = entry.with_suffix(".lock")
    with FileLock(path, blocking=blocking):
        yield
        with suppress(OSError):  # a later run finds the entry, and needs no lock
            path.unlink()
