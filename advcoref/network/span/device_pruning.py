"""The greedy pruning of `pruning.py`, in tensor operations whose shapes and number the host knows.

A candidate is kept if no better candidate that crosses it is kept. That rule is applied to all candidates at
once, again and again, and reaches the greedy choice after two rounds for each span that a sentence can keep.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..batch import Batch, Spans


def known_counts(batch: Batch, quotas: Sequence[int], max_width: int) -> list[int] | None:
    """How many spans each document will keep. None if that depends on the scores."""
    counts = []
    for document, quota in zip(batch.documents, quotas, strict=True):
        lengths = [len(sentence) for sentence in document.sentences if sentence]
        # Spans that do not cross make a binary tree of a sentence, if it is short enough to be a span.
        fewest = sum(2 * length - 1 if length <= max_width else length for length in lengths)
        if quota > fewest and max(lengths) > max_width:
            return None
        counts.append(min(quota, fewest))
    return counts


def prune_on_device(scores: Tensor, batch: Batch, counts: Sequence[int]) -> Spans:
    """Each document's best `counts` spans. `scores` is [words, max width]."""
    words, max_width = scores.shape
    fits, beyond = batch.candidates(max_width).flatten(), scores.numel()
    # NaN ranks first: pruned away, it would never reach the loss, where it is noticed.
    ranking = scores.flatten().nan_to_num(torch.inf).argsort(descending=True, stable=True)
    ranks = ranking.argsort().where(fits, beyond)

    crossings, kept = _Crossings(words, max_width, scores.device), fits
    for _ in range(2 * min(max(batch.sentence_lengths) - 1, max(counts))):
        kept = ranks < crossings.best(ranks.where(kept, beyond))

    owners = batch.document_index[:, None].expand(-1, max_width).flatten()
    by_document = (owners * (beyond + 1) + ranks.where(kept, beyond)).argsort()
    firsts = (offset * max_width for offset in batch.offsets)
    positions = batch.tensor(
        first + n for first, count in zip(firsts, counts, strict=False) for n in range(count)
    )
    cells = by_document[positions].sort().values
    starts = cells // max_width
    return Spans(starts, starts + cells % max_width, max_width)


class _Crossings:
    """Finds the best rank among the spans that cross each span, by two running minima in each direction.

    Spans that cross (s, e) on the right start at some word a in s + 1 to e, and end after e. So the first
    minimum is over the ends of spans from a, and the second over a. The left side is the mirror image.
    """

    def __init__(self, words: int, max_width: int, device: torch.device):
        self.shape, self.beyond = (2, words, max_width), words * max_width
        word, step = torch.arange(words, device=device)[:, None], torch.arange(max_width, device=device)
        downward = max_width - 1 - step

        def cells(right: tuple[Tensor, Tensor], left: tuple[Tensor, Tensor], is_in_own_half: bool) -> Tensor:
            """Flat indices of (row, column) for each side. One outside the grid gets the padding."""
            halves = []
            for half, (row, column) in enumerate((right, left)):
                inside = (row >= 0) & (row < words) & (column >= 0)
                flat = half * is_in_own_half * self.beyond + row * max_width + column
                halves.append(flat.where(inside, (1 + is_in_own_half) * self.beyond))
            return torch.stack(halves).flatten()

        # Widest first: the spans that start at each word, and those that end there.
        self.by_width = cells((word, downward), (word - downward, downward), False)
        # Nearest first: those that start `step` before each word and pass it, and the mirror image.
        self.by_distance = cells((word - step, downward - 1), (word + step, downward - 1), True)
        # For the span of `step` + 1 words from each word: from its last word, and from its first.
        self.by_span = cells((word + step, step - 1), (word, step - 1), True)

    def best(self, ranks: Tensor) -> Tensor:  # [words * max width], in and out
        reaching = self._take(ranks, self.by_width).cummin(2).values
        passing = self._take(reaching, self.by_distance).cummin(2).values
        return self._take(passing, self.by_span).amin(0).flatten()

    def _take(self, values: Tensor, cells: Tensor) -> Tensor:
        return torch.nn.functional.pad(values.flatten(), (0, 1), value=self.beyond)[cells].view(self.shape)
