"""Documents as tensors. Their words lie end to end, so a batch has no padding."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..core.document import Document, Span
from .batching import batching_for

NO_WORD = -1


def send(values: Tensor, device: torch.device) -> Tensor:
    """Copy a CPU tensor to `device`, without waiting for the work that is queued there."""
    if device.type == "cuda" and values.is_cpu:
        return values.pin_memory().to(device, non_blocking=True)
    return values.to(device)


class Segments(NamedTuple):
    """Segments of subwords end to end, part of the way through an encoder."""

    states: Tensor  # [subwords, layers, size]. The last is what the next layer reads
    words: list[int]  # each subword's word in the batch. NO_WORD for special tokens and words around a window
    lengths: list[int]  # of the segments
    depth: int = 0  # how many layers have run


class Spans(NamedTuple):
    """Spans of a batch in text order, as indices of its words. Ends are included."""

    starts: Tensor  # [spans]
    ends: Tensor  # [spans]
    widest: int = 0  # a bound on their widths, if the host knows one
    heads: Tensor | None = None  # [spans], their head words, if the network finds those
    scores: Tensor | None = None  # [spans], the logits of their being mentions, if the link scorer's are not

    def take(self, index: Tensor) -> "Spans":
        """The spans at those positions, or where that mask is true."""
        return Spans._make(field[index] if isinstance(field, Tensor) else field for field in self)

    def words(self) -> tuple[Tensor, Tensor]:
        """Each span's word indices, and which of them are inside it: both [spans, widest]."""
        widest = self.widest or int((self.ends - self.starts).max()) + 1
        offsets = torch.arange(widest, device=self.starts.device)
        indices = self.starts[:, None] + offsets
        return indices.minimum(self.ends[:, None]), indices <= self.ends[:, None]


class Batch:
    """Documents that have at least one word each.

    `features` are what the encoder's frozen layers make of them, if that is known already: [words, layers,
    size] if all are frozen, and segments if the upper ones have yet to run. `reach` is how many words back
    an antecedent may lie.
    """

    def __init__(
        self,
        documents: Sequence[Document],
        device: torch.device,
        features: Tensor | Segments | None = None,
        reach: int | None = None,
    ):
        self.documents, self.features, self.reach = documents, features, reach
        self.labels: dict[object, Any] = {}  # where a network keeps what it has read from the gold chains
        self.device, self.batching = device, batching_for(device)
        self.words = [word for document in documents for word in document.words]
        self.offsets = [0, *accumulate(len(document.words) for document in documents)]
        self.sentence_lengths = [
            len(words) for document in documents for words in document.sentences if words
        ]

    def tensor(self, values: Iterable[int]) -> Tensor:
        return send(torch.tensor(list(values), dtype=torch.long), self.device)

    @cached_property
    def document_index(self) -> Tensor:
        """[words]: the position of each word's document."""
        return self.tensor(n for n, document in enumerate(self.documents) for _ in document.words)

    @cached_property
    def sentence_index(self) -> Tensor:
        """[words]: the position of each word's sentence."""
        return send(torch.repeat_interleave(torch.tensor(self.sentence_lengths)), self.device)

    @cached_property
    def max_widths(self) -> Tensor:
        """[words]: the width of the span from each word to its sentence's end. Kept on the CPU."""
        return torch.tensor([left for length in self.sentence_lengths for left in range(length, 0, -1)])

    def candidates(self, max_width: int) -> Tensor:
        """[words, max width]: whether the span of each width from each word ends within its sentence."""
        return send(torch.arange(max_width) < self.max_widths[:, None], self.device)

    @cached_property
    def forms(self) -> Tensor:
        """[words]: equal for words that differ only in case."""
        return self._number(word.casefold() for word in self.words)

    @cached_property
    def speakers(self) -> Tensor:
        """[words]: equal for words of one speaker, and 0 where none is known."""
        return self._number(
            speaker
            for document in self.documents
            for speaker in document.speakers or [None] * len(document.words)
        )

    def gold_clusters(self, spans: Spans) -> Tensor:
        """[spans]: equal for mentions of one gold chain, and 0 for any other span."""
        keys, chains = self._gold
        wanted = spans.starts * len(self.words) + spans.ends
        nearest = torch.searchsorted(keys, wanted)
        return chains[nearest] * (keys[nearest] == wanted)

    def earliest_antecedents(self, spans: Spans) -> Tensor:
        """[spans]: the position of the first span that each may link to, in its document and within reach."""
        horizon = self.tensor(self.offsets)[self.document_index[spans.starts]]
        if self.reach is not None:
            horizon = horizon.maximum(spans.starts - self.reach)
        return torch.searchsorted(spans.starts.contiguous(), horizon)

    def locate(self, spans: Spans) -> list[tuple[int, Span]]:
        """Each span's document, by position, and its words there."""
        rows = torch.stack([self.document_index[spans.starts], spans.starts, spans.ends], 1).tolist()
        return [(n, Span(start - self.offsets[n], end - self.offsets[n])) for n, start, end in rows]

    @cached_property
    def _gold(self) -> tuple[Tensor, Tensor]:
        size = len(self.words)
        clusters = (
            [(offset + start) * size + offset + end for start, end in cluster]
            for offset, document in zip(self.offsets, self.documents, strict=False)
            for cluster in document.clusters
        )
        chain_of = {key: chain for chain, keys in enumerate(clusters, 1) for key in keys}
        chain_of[size * size] = 0  # past every span, so that a search always lands on something
        keys = sorted(chain_of)
        return self.tensor(keys), self.tensor(chain_of[key] for key in keys)

    def _number(self, values: Iterable[Hashable]) -> Tensor:
        numbers: dict[Hashable, int] = {None: 0}
        return self.tensor(numbers.setdefault(value, len(numbers)) for value in values)
