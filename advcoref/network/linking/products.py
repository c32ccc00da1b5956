"""The one costly term of the pair scorer: W (g_i * g_j) for every pair."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from ..batching import batching_for


class ProjectedProducts(torch.autograd.Function):
    """Works in blocks that fit the processor's cache, and rebuilds them on the way back.

    Autograd would keep three [pairs, span size] tensors, which are most of a training step's memory.
    """

    @staticmethod
    def forward(ctx: Any, vectors: Tensor, weight: Tensor, left: Tensor, right: Tensor) -> Tensor:
        ctx.save_for_backward(vectors, weight, left, right)
        columns = weight.T.contiguous()
        projected = weight.new_empty(len(left), len(weight))
        for block in _blocks(left):
            products = vectors.index_select(0, left[block]).mul_(vectors.index_select(0, right[block]))
            torch.mm(products.to(weight.dtype), columns, out=projected[block])
        return projected

    @staticmethod
    def backward(ctx: Any, *incoming: Tensor) -> tuple[Tensor, Tensor, None, None]:
        vectors, weight, left, right = ctx.saved_tensors
        to_vectors, to_weight = torch.zeros_like(vectors), vectors.new_zeros(weight.shape)
        for block in _blocks(left):
            gradient = incoming[0][block]
            first, second = vectors.index_select(0, left[block]), vectors.index_select(0, right[block])
            to_weight += gradient.T @ (first * second).to(gradient.dtype)
            to_products = gradient @ weight
            to_vectors.index_add_(0, left[block], second.mul_(to_products))
            to_vectors.index_add_(0, right[block], first.mul_(to_products))
        return to_vectors, to_weight.to(weight.dtype), None, None


def _blocks(pairs: Tensor) -> Iterator[slice]:
    size = batching_for(pairs.device).products
    return (slice(start, start + size) for start in range(0, len(pairs), size))
