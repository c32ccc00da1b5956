"""Small pieces that several parts of the model use."""

import torch
from torch import Tensor, nn

_LEVELS = 2**16


def dropout_mask(like: Tensor, rate: float) -> Tensor:
    """Zeros and 1 / (1 - rate), shaped like `like`."""
    if like.device.type != "cpu":
        return nn.functional.dropout(torch.ones_like(like), rate)
    # Torch's CPU masks take one draw an element. Cutting each 64-bit draw in four is several times faster.
    draws = torch.empty(like.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
    levels = draws.view(torch.int16)[: like.numel()].view(like.shape).float()
    dropped = min(round(rate * _LEVELS), _LEVELS - 1)
    return levels.ge_(dropped - _LEVELS // 2).mul_(_LEVELS / (_LEVELS - dropped)).to(like.dtype)


class Dropout(nn.Module):
    def __init__(self, rate: float):
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or self.rate == 0:
            return values
        if values.device.type != "cpu":
            return nn.functional.dropout(values, self.rate)
        return values * dropout_mask(values, self.rate)


def affine(inputs: int, outputs: int, *, bias: bool = True) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias=bias)
    nn.init.xavier_uniform_(layer.weight)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


def table(rows: int, size: int) -> nn.Embedding:
    embedding = nn.Embedding(rows, size)
    nn.init.xavier_uniform_(embedding.weight)
    return embedding


class Scorer(nn.Module):
    """A ReLU network with one output. Callers that can apply `first` piecewise go straight to `finish`."""

    def __init__(self, inputs: int, size: int, depth: int, dropout: float):
        super().__init__()
        self.first = affine(inputs, size)
        self.rest = nn.ModuleList([*(affine(size, size) for _ in range(depth - 1)), affine(size, 1)])
        self.dropout = Dropout(dropout)

    def forward(self, vectors: Tensor) -> Tensor:
        return self.finish(self.first(vectors))

    def finish(self, hidden: Tensor) -> Tensor:  # [rows, size] -> [rows]
        for layer in self.rest:
            hidden = layer(self.dropout(hidden.relu()))
        return precise(hidden.squeeze(-1))


def precise(values: Tensor) -> Tensor:
    """At least float32: sums, softmaxes and norms are too coarse in half precision."""
    return values.to(torch.promote_types(values.dtype, torch.float32))
