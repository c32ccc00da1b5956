"""Loads a model the way the commands want it: on the best device, with the feature cache on."""

from os import PathLike

import torch

from ..core.errors import AdvcorefError
from ..network.quantisation import quantise
from .coref import CorefModel
from .devices import choose_device


def load_model(
    source: str | PathLike[str], *, int8: bool = False, cache_features: bool = True, device: str | None = None
) -> CorefModel:
    """Load a ready name, folder or Hub id onto `device`. `int8` is faster, slightly lossy and CPU only."""
    if int8 and device not in (None, "cpu"):
        raise AdvcorefError("--int8 runs on the CPU only. Leave out one of --int8 and --device.")
    place = choose_device(device)
    model: CorefModel = CorefModel.from_pretrained(source)
    if int8:
        quantise(model)
        return model
    if cache_features:
        model.cache_features()
    torch.nn.Module.to(model, place)
    return model
