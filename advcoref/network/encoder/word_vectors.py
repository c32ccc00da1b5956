"""Static word vectors: a frozen table, read from a GloVe or word2vec text file."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ...core.errors import DataError
from ...data.textfile import read_lines
from ..batch import send

log = logging.getLogger(__name__)


class VectorFile(NamedTuple):
    spellings: Tensor  # the words, joined by newlines, as UTF-8 bytes
    vectors: Tensor  # [words, size], of unit length

    @property
    def shape(self) -> dict[str, int]:
        return {"words": len(self.vectors), "bytes": len(self.spellings), "size": self.vectors.shape[1]}


class WordVectors(nn.Module):
    """The words are stored as bytes among the weights, so that a saved model needs no further file."""

    spellings: Tensor
    vectors: Tensor

    def __init__(self, shape: dict[str, int]):
        super().__init__()
        self.size = shape["size"]
        self.register_buffer("spellings", torch.empty(shape["bytes"], dtype=torch.uint8))
        self.register_buffer("vectors", torch.empty(shape["words"], self.size))

    @cached_property
    def index(self) -> dict[str, int]:
        words = self.spellings.cpu().numpy().tobytes().decode().split("\n")
        return {word: n for n, word in enumerate(words)}

    def forward(self, words: Sequence[str]) -> Tensor:
        """[words, size]: a word's vector, else its lower-case form's, else zeros."""
        numbers = [self.index.get(word, self.index.get(word.lower(), -1)) for word in words]
        rows = send(torch.tensor(numbers), self.vectors.device)
        return self.vectors[rows] * (rows >= 0)[:, None]


def read_word_vectors(path: Path) -> VectorFile:
    words: dict[str, None] = {}
    numbers = bytearray()  # grows in place, where a list of rows would double the peak
    size = repeats = 0
    promised = None
    for number, line in enumerate(read_lines(path), 1):
        # Not split(): a word may be, or hold, a no-break space.
        cells = [cell for cell in line.replace("\t", " ").split(" ") if cell]
        if not cells:
            continue
        if not size:
            if len(cells) == 2 and all(cell.isdecimal() for cell in cells):  # word2vec's header
                promised, size = map(int, cells)
                continue
            size = len(cells) - 1
        word, vector = _parse(cells, size, path, number)
        if word in words:
            repeats += 1
        else:
            words[word] = None
            numbers += vector.tobytes()
    if not words:
        raise DataError("holds no word vectors.", path)
    if promised not in (None, len(words) + repeats):
        raise DataError(
            f"promises {promised:,} words and has {len(words) + repeats:,}. Fetch it again.", path
        )
    if repeats:
        log.warning(f"{path}: {repeats:,} repeated words keep their first vector.")
    vectors = torch.frombuffer(numbers, dtype=torch.float32).view(-1, size)
    spellings = torch.frombuffer(bytearray("\n".join(words).encode()), dtype=torch.uint8)
    return VectorFile(spellings, nn.functional.normalize(vectors, out=vectors))


def _parse(cells: list[str], size: int, path: Path, line: int) -> tuple[str, np.ndarray]:
    word = cells[: len(cells) - size]  # GloVe 840B has a few words with spaces, such as ". . ."
    fault = DataError(
        f"expected a word and {size or 'its'} numbers, as in a GloVe or word2vec text file.", path, line
    )
    if not size or len(cells) <= size or (len(word) > 1 and _is_fraction(word[-1])):
        raise fault
    try:
        vector = np.array(cells[-size:], dtype=np.float32)
    except ValueError:
        raise fault from None
    if not np.isfinite(vector).all():
        raise DataError("has a number that is not finite. Remove the line.", path, line)
    return " ".join(word), vector


def _is_fraction(cell: str) -> bool:
    return "." in cell and cell.lstrip("-").replace(".", "", 1).isdecimal()
