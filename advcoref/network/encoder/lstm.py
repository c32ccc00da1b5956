"""The highway BiLSTM. Each sentence is read alone."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..architecture import Architecture
from ..batch import Batch, send
from ..dropout import Dropout, dropout_mask
from ..layers import at_least_float32, linear, linear_layer


class PackedOrder(NamedTuple):
    """Words in the order they are read: step by step, longest sentence first, so that none is padded."""

    order: Tensor  # [2 * words], rows of a [words, directions] table
    counts: list[int]  # the sentences still being read at each step

    @classmethod
    def of(cls, batch: Batch) -> "PackedOrder":
        lengths = torch.tensor(batch.sentence_lengths)
        firsts = lengths.cumsum(0) - lengths
        lengths, longest_first = lengths.sort(descending=True, stable=True)
        sentences = torch.repeat_interleave(lengths)
        steps = torch.arange(len(sentences)) - (lengths.cumsum(0) - lengths)[sentences]
        steps, by_step = steps.sort(stable=True)
        sentences = sentences[by_step]
        firsts = firsts[longest_first][sentences]
        forward, backward = firsts + steps, firsts + lengths[sentences] - 1 - steps
        return cls(send(torch.cat([2 * forward, 2 * backward + 1]), batch.device), steps.bincount().tolist())


class BiLstm(nn.Module):
    """Lee's cell: the forget gate is 1 - the input gate, and the first states are learned."""

    def __init__(self, inputs: int, size: int, dropout: float):
        super().__init__()
        self.size, self.dropout = size, dropout
        # Six orthonormal blocks: input gate, candidate and output gate, in each direction.
        blocks = torch.cat([nn.init.orthogonal_(torch.empty(size, inputs + size)) for _ in range(6)])
        self.from_input = nn.Parameter(blocks[:, :inputs].contiguous())
        self.from_hidden = nn.Parameter(blocks[:, inputs:].reshape(2, 3 * size, size).mT.contiguous())
        self.bias = nn.Parameter(torch.zeros(6 * size))
        self.first_states = nn.Parameter(torch.zeros(2, 2, 1, size))  # [hidden or cell, directions, 1, size]

    def forward(self, inputs: Tensor, packed: PackedOrder) -> Tensor:  # [words, 2 * size]
        projected = at_least_float32(linear(inputs, self.from_input, self.bias))
        ordered = projected.view(-1, 3 * self.size).index_select(0, packed.order)
        with torch.autocast(inputs.device.type, enabled=False):
            states = self._recur(ordered.view(2, len(inputs), -1), packed.counts).flatten(0, 1)
        return torch.empty_like(states).index_copy(0, packed.order, states).view(len(inputs), -1)

    def _recur(self, projected: Tensor, counts: list[int]) -> Tensor:  # [directions, words, size]
        hidden, cell = self.first_states.expand(-1, -1, counts[0], -1)
        # One mask for each sentence and direction, fixed over time.
        mask = dropout_mask(hidden, self.dropout) if self.training else torch.ones_like(hidden)
        states = []
        for step, count in zip(projected.split(counts, 1), counts, strict=True):
            if count < hidden.shape[1]:
                hidden, cell, mask = hidden[:, :count], cell[:, :count], mask[:, :count]
            admit, candidate, emit = torch.baddbmm(step, hidden * mask, self.from_hidden).chunk(3, -1)
            cell = torch.lerp(cell, candidate.tanh(), admit.sigmoid())
            hidden = cell.tanh() * emit.sigmoid()
            states.append(hidden)
        return torch.cat(states, 1)


class HighwayBiLstm(nn.Module):
    def __init__(self, architecture: Architecture, inputs: int):
        super().__init__()
        size, depth = architecture.lstm_size, architecture.lstm_layers
        self.first = BiLstm(inputs, size, architecture.lstm_dropout)
        self.upper = nn.ModuleList(
            BiLstm(2 * size, size, architecture.lstm_dropout) for _ in range(depth - 1)
        )
        self.gates = nn.ModuleList(linear_layer(2 * size, 2 * size) for _ in range(depth - 1))
        self.dropout = Dropout(architecture.lstm_dropout)

    def forward(self, inputs: Tensor, batch: Batch) -> Tensor:  # [words, 2 * size]
        packed = PackedOrder.of(batch)
        states: Tensor = self.dropout(self.first(inputs, packed))
        for layer, gate in zip(self.upper, self.gates, strict=True):
            outputs = self.dropout(layer(states, packed))
            states = torch.lerp(states, outputs, at_least_float32(gate(outputs)).sigmoid())
        return states
