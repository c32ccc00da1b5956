"""Small pieces that several parts of the model use."""

import torch
from torch import Tensor, nn

from .dropout import Dropout


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """As torch's. In bf16 a CPU compiles a kernel for each new shape, so there rows are padded to a few."""
    rows = inputs.numel() // inputs.shape[-1]
    padding = -rows % 2 ** max(rows.bit_length() - 4, 0)
    if not (padding and inputs.is_cpu and torch.is_autocast_enabled("cpu")):
        return nn.functional.linear(inputs, weight, bias)
    flat = inputs.flatten(0, -2).to(torch.get_autocast_dtype("cpu"))
    padded = torch.cat([flat, flat.new_zeros(padding, flat.shape[1])])
    return nn.functional.linear(padded, weight, bias)[:rows].view(*inputs.shape[:-1], -1)


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def linear_layer(inputs: int, outputs: int, *, bias: bool = True) -> nn.Linear:
    layer = Linear(inputs, outputs, bias=bias)
    nn.init.xavier_uniform_(layer.weight)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


def embedding_table(rows: int, size: int) -> nn.Embedding:
    embedding = nn.Embedding(rows, size)
    nn.init.xavier_uniform_(embedding.weight)
    return embedding


class Scorer(nn.Module):
    """A ReLU network with one output. Callers that can apply `first` piecewise go straight to `finish`."""

    def __init__(self, inputs: int, size: int, depth: int, dropout: float):
        super().__init__()
        self.first = linear_layer(inputs, size)
        self.rest = nn.ModuleList(
            [*(linear_layer(size, size) for _ in range(depth - 1)), linear_layer(size, 1)]
        )
        self.dropout = Dropout(dropout)

    def forward(self, vectors: Tensor) -> Tensor:
        return self.finish(self.first(vectors))

    def finish(self, hidden: Tensor) -> Tensor:  # [rows, size], which it overwrites -> [rows]
        return at_least_float32(self.rest[-1](self.last_hidden(hidden)).squeeze(-1))

    def last_hidden(self, hidden: Tensor) -> Tensor:  # [rows, size], what the output layer reads
        *layers, _ = self.rest
        active: Tensor = self.dropout(hidden.relu_())
        for layer in layers:
            active = self.dropout(layer(active).relu_())
        return active


def at_least_float32(values: Tensor) -> Tensor:
    """At least float32: sums, softmaxes and norms are too coarse in half precision."""
    return values.to(torch.promote_types(values.dtype, torch.float32))
