"""Loads a published encoder and its tokenizer, as the start of a new model."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from ..errors import AdvcorefError
from ..network.architecture import Architecture
from .locating import only_in_cache


@contextmanager
def quietly() -> Iterator[None]:
    """Hide transformers' bars and loading reports. Callers check for themselves what those would say."""
    verbosity, bars = transformers_logging.get_verbosity(), transformers_logging.is_progress_bar_enabled()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if bars:
            transformers_logging.enable_progress_bar()


def load_encoder(architecture: Architecture) -> tuple[Any, Any]:
    """The encoder, cut to its lower layers if the settings ask, and its tokenizer."""
    name = architecture.encoder
    try:
        with quietly():
            source: dict[str, Any] = {"local_files_only": only_in_cache(name), "trust_remote_code": False}
            config = AutoConfig.from_pretrained(name, **source)
            if config.is_encoder_decoder:
                raise AdvcorefError(f"{name} is an encoder-decoder. Choose an encoder, such as roberta-base.")
            _keep_lower_layers(config, architecture.encoder_layers)
            tokenizer = AutoTokenizer.from_pretrained(name, **source)
            network, report = AutoModel.from_pretrained(
                name, config=config, dtype=torch.float32, output_loading_info=True, **source
            )
    except (OSError, ValueError) as error:
        raise AdvcorefError(
            f"Could not load the encoder {name!r}: {first_line(error)} "
            "Check the name and the network, or give --encoder a folder, or none."
        ) from error
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise AdvcorefError(f"The encoder {name!r} lacks {len(missing)} weights, such as {missing[0]}.")
    return network, tokenizer


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") + "."


def _keep_lower_layers(config: Any, count: int) -> None:
    if 0 < count < config.num_hidden_layers:
        config.num_hidden_layers = count
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[:count]
