"""Loads a model the way the commands want it: on the best device, with the feature cache on."""

from os import PathLike

import torch

from ..network.quantisation import quantise
from .coref import CorefModel


def load_model(source: str | PathLike[str], *, int8: bool = False, cache_features: bool = True) -> CorefModel:
    """With `int8`, most matrices are quantised: faster, slightly lossy, and on the CPU only."""
    model: CorefModel = CorefModel.from_pretrained(source)
    if int8:
        quantise(model)
        return model
    if cache_features:
        model.cache_features()
    torch.nn.Module.to(model, torch.accelerator.current_accelerator(check_available=True) or "cpu")
    return model
