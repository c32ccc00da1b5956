"""A model stored by reference: its own weights alone, beside the name and hash of its public encoder.

The ready models are stored so, and so is a run whose encoder is a frozen public one.
"""

import logging
import shutil
from collections.abc import Mapping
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
from .locating import cached_folder, is_repo_id
from .parts import NetworkModel
from .pretrained import load_encoder
from .upgrade import upgraded_name

log = logging.getLogger(__name__)

FORMAT_VERSION = 2  # of a folder that has adapters. Version 1 has none
ENCODER, OWN_WEIGHTS = "encoder.json", "own-weights.safetensors"
ADAPTERS = "adapters.safetensors"

Model = TypeVar("Model", bound=NetworkModel)


def save_weights(weights: Mapping[str, Tensor], path: Path) -> None:
    """Write a file of weights beside a `config.json`, and let whoever can read that one read it."""
    save_file(dict(weights), path, {"format_version": str(FORMAT_VERSION)})
    shutil.copymode(path.with_name("config.json"), path)


def read_adapters(path: Path) -> dict[str, Tensor]:
    return {name: factor.float() for name, factor in load_file(path).items()}


def pinned_revision(folder: Path) -> str | None:
    """The revision of the encoder that a folder refers to, if it refers to one."""
    return (
        read_versioned(folder / ENCODER, FORMAT_VERSION)["revision"] if (folder / ENCODER).is_file() else None
    )


def save_ready(
    model: NetworkModel,
    folder: Path,
    adapters: Path | None = None,
    *,
    revision: str | None = None,
    half: bool = False,
) -> None:
    """Write what `load_ready` reads.

    Args:
        model: its encoder must be in the Hub's cache, and be changed by nothing but `adapters`.
        folder: where to write.
        adapters: the file that a LoRA run leaves in its folder.
        revision: of the encoder. The default is the latest in the cache.
        half: round the trained weights to float16, which halves their size.

    Raises:
        AdvcorefError: if the encoder could not be made again from the Hub's. Nothing has then been written.
    """
    encoder, architecture = model.encoder, model.config.architecture
    snapshot = is_repo_id(architecture.encoder) and cached_folder(architecture.encoder, revision=revision)
    if not (encoder and snapshot):
        raise AdvcorefError("A ready model needs an encoder that was downloaded from the Hub.")
    with torch.random.fork_rng(devices=[]):
        transformer, tokenizer = load_encoder(architecture, revision=snapshot.name, local_files_only=True)
        public = PretrainedEncoder(architecture, transformer.config, transformer)
    public.tokenizer = tokenizer
    pinned = {"revision": snapshot.name, "sha256": encoder_hash(public), "adapters": bool(adapters)}
    merge_adapters(transformer, factors := read_adapters(adapters) if adapters else {})
    rounding = 1e-6 if adapters else 0  # they may have been merged on another device
    ours, theirs = (list(part.parameters()) for part in (encoder.transformer, transformer))
    is_same = (
        [weight.shape for weight in ours] == [weight.shape for weight in theirs]
        and all(torch.allclose(a.cpu(), b, rtol=0, atol=rounding) for a, b in zip(ours, theirs, strict=True))
        and encoder.tokenizer.get_vocab() == tokenizer.get_vocab()
    )
    if not is_same:
        raise AdvcorefError("A ready model's encoder must be frozen, or tuned by one LoRA run.")

    trained = {name: value for name, value in model.state_dict().items() if not name.startswith(PRETRAINED)}
    if half:  # buffers stay whole: a feature's deviation can be too small for float16
        trained |= {
            name: value.detach().half() for name, value in model.named_parameters() if name in trained
        }
        factors = {name: factor.half() for name, factor in factors.items()}
    write_json(folder / ENCODER, {"format_version": FORMAT_VERSION, **pinned})
    model.config.save_pretrained(folder)
    save_weights(trained, folder / OWN_WEIGHTS)
    if factors:
        save_weights(factors, folder / ADAPTERS)


def load_ready(kind: type[Model], config: CorefConfig, folder: Path, **location: Any) -> Model:
    """Load what `save_ready` wrote. `location` has the encoder's `cache_dir`, `token` and so on."""
    pinned, name = read_versioned(folder / ENCODER, FORMAT_VERSION), config.architecture.encoder
    if not cached_folder(name, revision=pinned["revision"], cache_dir=location.get("cache_dir")):
        log.info("Fetching %s, the encoder of %s. This is needed once.", name, folder.name)
    with torch.random.fork_rng(devices=[]):  # the weights that it draws are all replaced
        try:
            transformer, tokenizer = load_encoder(
                config.architecture, **location, revision=pinned["revision"]
            )
        except AdvcorefError as error:
            needed = f"{folder.name} does not hold its encoder, and needs {name} at {pinned['revision']}."
            raise AdvcorefError(f"{needed} {error}") from error
        model = kind(config, transformer)
    assert model.encoder
    model.encoder.tokenizer = tokenizer
    if encoder_hash(model.encoder) != pinned["sha256"]:
        raise AdvcorefError(
            f"This copy of {name} is not the one that {folder.name} was trained on: its hash differs. "
            "Remove it from the Hugging Face cache, and it will be fetched again."
        )
    if pinned.get("adapters"):
        merge_adapters(transformer, read_adapters(folder / ADAPTERS))
    weights = {upgraded_name(name): weight for name, weight in load_file(folder / OWN_WEIGHTS).items()}
    missing, unexpected = model.load_state_dict(weights, strict=False)
    if odd := [*unexpected, *(key for key in missing if not key.startswith(PRETRAINED))]:
        raise DataError(
            f"does not fit its config, at {odd[0]}. Restore it, or install advcoref again for a ready model.",
            folder / OWN_WEIGHTS,
        )
    model.train(False)
    return model


def encoder_hash(encoder: PretrainedEncoder) -> str:
    return encoder.weights_hash(encoder.tokenizer.get_vocab())
