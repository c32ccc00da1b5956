"""Keeps each document's best spans, no two of which cross."""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np
import torch
from torch import Tensor

from ..architecture import Architecture
from ..batch import Batch, Spans, send
from ..selection import quotas, without_crossings
from .device_pruning import known_counts, prune_on_device


def prune(scores: Tensor, batch: Batch, architecture: Architecture, *, on_host: bool = False) -> Spans:
    """`scores` is [words, max width], with -inf for spans that are not candidates.

    The host finds the same spans as a device, in time that does not grow with the sentences' length, but it
    must wait for the device.
    """
    wanted = quotas(batch, architecture)
    if batch.batching.is_dense and not on_host and (counts := known_counts(batch, wanted, scores.shape[1])):
        return prune_on_device(scores, batch, counts)
    grid = scores.cpu().numpy()
    kept: list[tuple[int, int]] = []
    for (first, stop), quota in zip(pairwise(batch.offsets), wanted, strict=True):
        best = islice(without_crossings(_ranked(grid[first:stop], 2 * quota), stop - first), quota)
        kept += sorted((first + start, first + end) for start, end in best)
    starts, ends = send(torch.tensor(kept), batch.device).unbind(1)
    return Spans(starts, ends, 1 + max(end - start for start, end in kept))


def _ranked(grid: np.ndarray, block_size: int) -> Iterator[tuple[int, int]]:
    starts, widths = np.nonzero(grid != -np.inf)
    # NaN ranks first: pruned away, it would never reach the loss, where it is noticed.
    ranking = np.argsort(-np.nan_to_num(grid[starts, widths], nan=np.inf), kind="stable")
    for block in range(0, len(ranking), block_size):  # most candidates are never reached
        chosen = ranking[block : block + block_size]
        yield from zip(starts[chosen].tolist(), (starts[chosen] + widths[chosen]).tolist(), strict=True)
