"""Loads a model the way the commands want it: on the best device, with the feature cache on."""

import warnings
from os import PathLike

import torch

from ..errors import AdvcorefError
from .coref import CorefModel


def load_model(source: str | PathLike[str], *, int8: bool = False, cache_features: bool = True) -> CorefModel:
    """With `int8`, the encoder's matrices are quantised: faster, slightly lossy, and on the CPU only."""
    model: CorefModel = CorefModel.from_pretrained(source)
    if int8:
        quantise(model)
        return model
    if cache_features:
        model.cache_features()
    torch.nn.Module.to(model, torch.accelerator.current_accelerator(check_available=True) or "cpu")
    return model


def quantise(model: CorefModel) -> None:
    if not model.words.transformer:
        raise AdvcorefError("--int8 speeds up a Hugging Face encoder, and this model has none.")
    from torch.ao import quantization

    with warnings.catch_warnings(action="ignore"):  # torch announces a move to a separate package
        settings = {torch.nn.Linear: quantization.per_channel_dynamic_qconfig}
        quantization.quantize_dynamic(model.words.transformer.network, settings, inplace=True)
