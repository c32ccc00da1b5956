"""A frozen encoder's features on disk, one file a document, shared by all runs."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..document import Document
from ..edits import excerpt
from ..files import cache_dir, json_hash, replacing
from ..network.encoder.transformer import PretrainedEncoder
from ..network.packing import PIECE_WORDS, pack, piece_ranges

_FORMAT_VERSION = 1  # raise it when the way words become features changes


class FeatureCache:
    def __init__(self, transformer: PretrainedEncoder):
        self.transformer = transformer

    @cached_property
    def revision(self) -> str:
        """A hash of the weights themselves: a name or a folder may hold something else tomorrow."""
        encoder = self.transformer
        vocabulary = encoder.tokenizer.get_vocab()
        sample = encoder.tokenizer(" Café NOIR, s'il")["input_ids"]  # shows casing and normalisation
        recipe = [_FORMAT_VERSION, vocabulary, sample, encoder.layers, encoder.segment_length]
        digest = hashlib.sha256(json_hash(recipe).encode())
        for _, weight in sorted(encoder.network.named_parameters()):
            digest.update(weight.detach().cpu().contiguous().view(torch.uint8).numpy())
        return digest.hexdigest()[:24]

    def missing(self, documents: Iterable[Document]) -> list[Document]:
        """The documents whose entries are absent or damaged."""
        return [document for document in documents if document.words and self._open(document) is None]

    def fill(
        self, documents: Sequence[Document], on_progress: Callable[[int, int], None] | None = None
    ) -> None:
        """Encode the documents that are missing. Progress is counted in words."""
        missing = self.missing(documents)
        done, total = 0, sum(len(document.words) for document in missing)
        for group in pack(missing, lambda document: len(document.words), PIECE_WORDS):
            if on_progress:
                on_progress(done, total)
            pieces = [excerpt(document, *bounds) for document in group for bounds in piece_ranges(document)]
            runs = pack(pieces, lambda piece: len(piece.words), PIECE_WORDS)
            features = torch.cat([self.transformer.features(run).cpu() for run in runs])
            lengths = [len(document.words) for document in group]
            for document, rows in zip(group, features.split(lengths), strict=True):
                with replacing(self._path(document)) as scratch, scratch.open("wb") as stream:
                    np.save(stream, rows.numpy())
            done += sum(lengths)
        if on_progress and missing:
            on_progress(total, total)

    def read(self, document: Document, start: int = 0, stop: int | None = None) -> Tensor:
        """[words, layers, size] for a range of words. Only that range is read from disk."""
        if (stored := self._open(document)) is None:
            self.fill([document])
            stored = np.load(self._path(document), mmap_mode="r")
        return torch.from_numpy(np.array(stored[start:stop]))

    def _open(self, document: Document) -> np.ndarray | None:
        try:
            stored: np.ndarray = np.load(self._path(document), mmap_mode="r")
        except (OSError, ValueError, EOFError):
            return None
        whole = stored.shape == (len(document.words), len(self.transformer.layers), self.transformer.size)
        return stored if whole else None

    def _path(self, document: Document) -> Path:
        return cache_dir("features", self.revision, f"{json_hash(document.sentences)[:32]}.npy")
