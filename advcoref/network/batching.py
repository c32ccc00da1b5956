"""How work is cut up for a device. A CPU wants small blocks and no padding; a GPU wants few, large calls."""

import os
from typing import NamedTuple

import torch

from ..core.errors import unknown

VARIABLE = "ADVCOREF_BATCHING"


class Batching(NamedTuple):
    is_dense: bool  # pad to shapes that the host knows, so that it never waits for the device
    steps: int  # of training, between two readings of their losses
    windows: int  # in a training pass, where the schedule leaves that to the device
    subwords: int  # that the encoder reads in one call
    least_fill: float  # the shortest segment of such a call, as a share of its longest
    words: int  # of short documents that are predicted together
    anaphors: int  # that the coarse scorer takes at once
    pairs: int  # that the fine scorer takes at once
    products: int  # of two span vectors, held at once


BATCHINGS = {
    "blocks": Batching(
        False,
        steps=1,
        windows=1,
        subwords=512,
        least_fill=0.9,
        words=4096,
        anaphors=256,
        pairs=4096,
        products=512,
    ),
    "dense": Batching(
        True,
        steps=16,
        windows=4,
        subwords=32768,
        least_fill=0.0,
        words=16384,
        anaphors=4096,
        pairs=262144,
        products=32768,
    ),
}


def batching_for(device: torch.device) -> Batching:
    """Blocks on a CPU and dense elsewhere, unless `$ADVCOREF_BATCHING` names one."""
    name = os.environ.get(VARIABLE) or ("blocks" if device.type == "cpu" else "dense")
    if name not in BATCHINGS:
        raise unknown(VARIABLE, name, BATCHINGS)
    return BATCHINGS[name]
