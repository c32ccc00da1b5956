"""Loads a published encoder and its tokenizer, as the start of a new model."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..network.architecture import Architecture
from ..network.encoder.transformer import PretrainedEncoder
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


def load_encoder(architecture: Architecture, **location: Any) -> tuple[Any, Any]:
    """The encoder, cut to its lower layers if the settings ask, and its tokenizer.

    `location` has `from_pretrained`'s `revision`, `cache_dir` and so on.
    """
    name = architecture.encoder
    try:
        with quietly():
            where = {key: location.get(key) for key in ("revision", "token", "cache_dir")}
            offline = location.get("local_files_only") or only_in_cache(name, **where)
            source = {**location, "local_files_only": offline, "trust_remote_code": False}
            config = AutoConfig.from_pretrained(name, **source)
            if config.is_encoder_decoder or hasattr(config, "num_decoder_layers"):  # T5's half is not enough
                raise AdvcorefError(_unusable(name, config, "it is an encoder-decoder"))
            _keep_lower_layers(config, architecture.encoder_layers)
            tokenizer = AutoTokenizer.from_pretrained(name, **source)
            if not has_vocabulary(tokenizer):
                raise AdvcorefError(
                    f"The encoder {name!r} has no tokenizer files. Save its tokenizer beside it."
                )
            network, report = AutoModel.from_pretrained(
                name,
                config=config,
                dtype=torch.float32,
                output_loading_info=True,
                use_kernels=False,
                # With PEFT installed, transformers first looks for an adapter, and there forgets these two.
                adapter_kwargs={"cache_dir": where["cache_dir"], "local_files_only": offline},
                **source,
            )
    except (OSError, ValueError, TypeError, ImportError) as error:
        raise AdvcorefError(
            f"Could not load the encoder {name!r}: {first_line(error)} "
            + (
                "It is downloaded on first use."
                if location
                else "Check the name and the network, or give --encoder a folder, or none."
            )
        ) from error
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise AdvcorefError(f"The encoder {name!r} lacks {len(missing)} weights, such as {missing[0]}.")
    try:
        trial = PretrainedEncoder(architecture, network.config, network)
        trial.tokenizer = tokenizer
        trial.features([Document("trial", (("It", "works", "."),))])
    except Exception as error:  # there are hundreds of families, and each fails in its own way
        raise AdvcorefError(_unusable(name, config, first_line(error).rstrip("."))) from error
    return network, tokenizer


def has_vocabulary(tokenizer: Any) -> bool:
    """Without its files, transformers makes a tokenizer of little but special tokens, and says nothing."""
    return len(tokenizer.get_vocab()) > len(tokenizer.all_special_tokens) + 2


def _unusable(name: str, config: Any, reason: str) -> str:
    return f"{name} is a {config.model_type} model, which cannot be the encoder: {reason}. Try roberta-base."


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") + "."


def _keep_lower_layers(config: Any, count: int) -> None:
    if 0 < count < config.num_hidden_layers:
        config.num_hidden_layers = count
        for name in ("layer_types", "attention_window"):  # an item for each layer
            if isinstance(getattr(config, name, None), list):
                setattr(config, name, getattr(config, name)[:count])
