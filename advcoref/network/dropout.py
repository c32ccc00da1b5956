"""Dropout that is quick on a CPU, where torch spends one random draw on every element."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

_LEVELS = 2**16


def dropout_mask(like: Tensor, rate: float) -> Tensor:
    """Zeros and 1 / (1 - rate), shaped like `like`. On a CPU, each 64-bit draw serves four elements."""
    if like.device.type != "cpu":
        return nn.functional.dropout(torch.ones_like(like), rate)
    draws = torch.empty(like.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
    levels = draws.view(torch.int16)[: like.numel()].view(like.shape).float()
    dropped = min(round(rate * _LEVELS), _LEVELS - 1)
    return levels.ge_(dropped - _LEVELS // 2).mul_(_LEVELS / (_LEVELS - dropped)).to(like.dtype)


def dropout(values: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Takes the arguments of torch's own."""
    if not training or p == 0:
        return values
    if values.device.type != "cpu":
        return nn.functional.dropout(values, p)
    return values * dropout_mask(values, p)


class Dropout(nn.Module):
    def __init__(self, rate: float):
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor) -> Tensor:
        return dropout(values, self.rate, self.training)


class QuickDropout(TorchFunctionMode):
    """Within this context any encoder uses the masks above, on its attention weights too."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Iterable[Any] = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if func is nn.functional.dropout:
            func = dropout
        elif func is nn.functional.scaled_dot_product_attention and _is_plain(kwargs):
            func = _attention
        return func(*args, **kwargs)


def _is_plain(options: dict[str, Any]) -> bool:
    return bool(options.get("dropout_p")) and not (options.get("is_causal") or options.get("enable_gqa"))


def _attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    *,
    dropout_p: float,
    scale: float | None = None,
    **_: bool,
) -> Tensor:
    scores = (query * (scale or query.shape[-1] ** -0.5)) @ key.mT
    if attn_mask is not None:
        scores = scores.where(attn_mask, -torch.inf) if attn_mask.dtype == torch.bool else scores + attn_mask
    return dropout(scores.softmax(-1), dropout_p) @ value
