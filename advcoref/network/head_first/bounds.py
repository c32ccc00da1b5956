"""Scores the words around a head as the first and the last of its mention."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from ..batch import Batch
from ..layers import Linear, at_least_float32
from .heads import AFTER, BEFORE

NEVER = -1e4  # finite, so that scores can be averaged and multiplied
_SIZE = 128


class BoundsScorer(nn.Module):
    """score(head, word) = w · relu(A head + B [word before; word; word after] + offset)."""

    def __init__(self, state_size: int):
        super().__init__()
        self.from_head = Linear(state_size, _SIZE)
        self.from_bound = Linear(3 * state_size, _SIZE)
        self.offsets = nn.Parameter(0.3 * torch.randn(BEFORE + 1 + AFTER, _SIZE))
        self.output = Linear(_SIZE, 2)

    def forward(self, states: Tensor, heads: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each head's scores for its first word, [heads, BEFORE + 1], and its last, [heads, AFTER + 1].

        Only words of the head's sentence are read or chosen.
        """
        sentences = batch.sentence_index
        joined = (sentences[1:] == sentences[:-1])[:, None]
        before, after = pad(states[:-1] * joined, (0, 0, 1, 0)), pad(states[1:] * joined, (0, 0, 0, 1))
        as_bound = self.from_bound(torch.cat([before, states, after], 1))
        as_head = self.from_head(states.index_select(0, heads))

        near = heads[:, None] + torch.arange(-BEFORE, AFTER + 1, device=heads.device)
        words = near.clamp(0, len(states) - 1)
        size, offsets = max(batch.batching.products // 8, 1), self.offsets.to(as_bound.dtype)
        blocks = []
        for head, rows in zip(as_head.split(size), words.split(size), strict=True):
            hidden = as_bound.index_select(0, rows.flatten()).view(*rows.shape, _SIZE)
            blocks.append(self.output((hidden + head[:, None]).add_(offsets).relu_()))
        is_allowed = (near == words) & (sentences[words] == sentences[heads, None])
        scores = at_least_float32(torch.cat(blocks)).where(is_allowed[..., None], NEVER)
        return scores[:, : BEFORE + 1, 0], scores[:, BEFORE:, 1]
