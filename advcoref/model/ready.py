"""Ready models: our own weights alone, beside the name and hash of the public encoder that they need."""

import logging
import shutil
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from ..core.errors import AdvcorefError, DataError
from ..core.files import read_versioned, write_json
from ..network.config import CorefConfig
from ..network.encoder.adapters import merge_adapters
from ..network.encoder.transformer import PRETRAINED, PretrainedEncoder
from .locating import cached_folder
from .parts import NetworkModel
from .pretrained import load_encoder
from .upgrade import upgraded_name

log = logging.getLogger(__name__)

FORMAT_VERSION = 2  # of a folder that has adapters. Version 1 has none
ENCODER, OWN_WEIGHTS = "encoder.json", "own-weights.safetensors"
ADAPTERS = "adapters.safetensors"

Model = TypeVar("Model", bound=NetworkModel)


def save_adapters(adapters: dict[str, Tensor], folder: Path) -> None:
    """Keep a run's adapters beside its merged weights. A ready model holds them in the encoder's place."""
    save_file(adapters, folder / ADAPTERS, {"format_version": str(FORMAT_VERSION)})
    shutil.copymode(folder / "config.json", folder / ADAPTERS)


def save_ready(model: NetworkModel, folder: Path, adapters: Path | None = None) -> None:
    """Write what `load_ready` reads.

    Args:
        model: its encoder must be the Hub's, changed by nothing but `adapters`.
        adapters: the file that a LoRA run leaves in its folder.
    """
    encoder, architecture = model.encoder, model.config.architecture
    if not encoder or not (snapshot := cached_folder(architecture.encoder)):
        raise AdvcorefError("A ready model needs an encoder that was downloaded from the Hub.")
    transformer, tokenizer = load_encoder(architecture)
    public = PretrainedEncoder(architecture, transformer.config, transformer)
    public.tokenizer = tokenizer
    pinned = {"revision": snapshot.name, "sha256": _hash(public), "adapters": bool(adapters)}
    merge_adapters(transformer, load_file(adapters) if adapters else {})
    if not all(map(torch.allclose, transformer.parameters(), encoder.transformer.parameters())):
        raise AdvcorefError("A ready model's encoder must be frozen, or tuned by one LoRA run.")
    write_json(folder / ENCODER, {"format_version": FORMAT_VERSION, **pinned})
    model.config.save_pretrained(folder)
    trained = {key: value for key, value in model.state_dict().items() if not key.startswith(PRETRAINED)}
    save_file(trained, folder / OWN_WEIGHTS)
    (folder / OWN_WEIGHTS).chmod(0o644)
    if adapters:
        shutil.copy(adapters, folder / ADAPTERS)


def load_ready(kind: type[Model], config: CorefConfig, folder: Path, **location: Any) -> Model:
    """`location` has `from_pretrained`'s `cache_dir`, `token` and so on, which apply to the encoder."""
    pinned, name = read_versioned(folder / ENCODER, FORMAT_VERSION), config.architecture.encoder
    if not cached_folder(name, revision=pinned["revision"], cache_dir=location.get("cache_dir")):
        log.info("Fetching %s, the encoder of %s. This is needed once.", name, folder.name)
    with torch.random.fork_rng(devices=[]):  # the weights that it draws are all replaced
        transformer, tokenizer = load_encoder(
            config.architecture, **{**location, "revision": pinned["revision"]}
        )
        model = kind(config, transformer)
    assert model.encoder
    model.encoder.tokenizer = tokenizer
    if _hash(model.encoder) != pinned["sha256"]:
        raise AdvcorefError(
            f"This copy of {name} is not the one that {folder.name} was trained on: its hash differs. "
            "Remove it from the Hugging Face cache, and it will be fetched again."
        )
    if pinned.get("adapters"):
        merge_adapters(transformer, load_file(folder / ADAPTERS))
    weights = {upgraded_name(name): weight for name, weight in load_file(folder / OWN_WEIGHTS).items()}
    missing, unexpected = model.load_state_dict(weights, strict=False)
    if odd := [*unexpected, *(key for key in missing if not key.startswith(PRETRAINED))]:
        raise DataError(
            f"does not fit its config, at {odd[0]}. Install advcoref again.", folder / OWN_WEIGHTS
        )
    model.train(False)
    return model


def _hash(encoder: PretrainedEncoder) -> str:
    return encoder.weights_hash(encoder.tokenizer.get_vocab())
