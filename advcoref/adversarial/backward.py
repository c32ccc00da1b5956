"""One backward pass that serves twice: for the adversary's direction, and then for training."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

Gradients = Sequence[Tensor | None]
Differentiate = Callable[[Tensor], tuple[Gradients, Tensor | float]]


def with_one_backward(loss: Tensor, inputs: Sequence[Tensor], differentiate: Differentiate) -> Tensor:
    """`loss` as a function of `inputs`, whose gradients are computed when first needed and then reused.

    Args:
        differentiate: from the gradient that reaches the loss to those of `inputs`, and the factor that they
            are scaled by.
    """
    shared: Tensor = _OneBackward.apply(loss.detach(), differentiate, *inputs)  # type: ignore[no-untyped-call]
    return shared


def gradients_of(loss: Tensor, inputs: Sequence[Tensor], scale: Tensor | float) -> Gradients:
    with torch.autocast(loss.device.type, enabled=False):
        seed = torch.ones_like(loss) * scale
        return torch.autograd.grad(loss, inputs, seed, retain_graph=True, allow_unused=True)


class _OneBackward(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, loss: Tensor, differentiate: Differentiate, *inputs: Tensor) -> Tensor:
        ctx.differentiate = differentiate
        return loss.clone()

    @staticmethod
    def backward(ctx: Any, *incoming: Tensor) -> tuple[Tensor | None, ...]:
        if incoming[0].ndim:  # gradients of a tensor are not multiples of each other
            return None, None, *ctx.differentiate(incoming[0])[0]
        if ctx.differentiate:
            ctx.gradients, ctx.scale = ctx.differentiate(incoming[0])
            ctx.differentiate = None  # frees the graph behind the loss
        factor = (incoming[0] / ctx.scale).nan_to_num(0)  # alpha may be 0
        return None, None, *(None if gradient is None else factor * gradient for gradient in ctx.gradients)
