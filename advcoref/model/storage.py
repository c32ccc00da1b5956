"""Saving and loading: JSON and safetensors, whole or an error."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoTokenizer, PreTrainedModel

from ..errors import AdvcorefError
from .config import CorefConfig
from .pretrained import first_line, quietly
from .words import WordEncoder

AutoConfig.register(CorefConfig.model_type, CorefConfig, exist_ok=True)

_LOCATION_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")


class StoredModel(PreTrainedModel):
    """Adds to transformers' own methods: the tokenizer travels too, and every weight is accounted for."""

    config_class = CorefConfig
    config: CorefConfig
    words: WordEncoder
    _supports_sdpa = True

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **options: Any) -> Any:
        """Load a run folder, a saved model or a Hub id. No code in it is run, and no pickle is read."""
        source = str(pretrained_model_name_or_path)
        wants_report = options.pop("output_loading_info", False)
        options.update(use_safetensors=True, output_loading_info=True, trust_remote_code=False)
        options.setdefault("dtype", torch.float32)
        location = {name: options[name] for name in _LOCATION_OPTIONS if name in options}
        cls.read_config(source, **location)
        with _loading(source):
            model, report = super().from_pretrained(source, *args, **options)
            model._restore(source, location)
        for fault in ("missing", "unexpected"):
            if keys := sorted(report[f"{fault}_keys"]):
                raise AdvcorefError(f"The model {source} has {len(keys)} {fault} weights, such as {keys[0]}.")
        return (model, report) if wants_report else model

    @staticmethod
    def read_config(source: str, **location: Any) -> CorefConfig:
        with _loading(source):
            stored, _ = CorefConfig.get_config_dict(source, **location)
            if stored.get("model_type") != CorefConfig.model_type:
                raise AdvcorefError(f"{source} holds no advcoref model. If it is a run, finish it first.")
            return CorefConfig(**stored)

    def _restore(self, source: str, location: dict[str, Any]) -> None:
        if transformer := self.words.transformer:
            transformer.freeze()  # loading makes every parameter trainable
            transformer.tokenizer = AutoTokenizer.from_pretrained(
                source, config=self.config.encoder_config, trust_remote_code=False, **location
            )

    def save_pretrained(self, save_directory: str | PathLike[str], *args: Any, **options: Any) -> None:
        with quietly():
            if self.words.transformer:
                self.words.transformer.tokenizer.save_pretrained(save_directory)
            super().save_pretrained(save_directory, *args, **options)

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = None) -> None:
        """Does nothing, or saving a model loaded through the shim would copy this source file."""


@contextmanager
def _loading(source: str) -> Iterator[None]:
    try:
        with quietly():
            yield
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise AdvcorefError(f"Could not load the model {source}: {first_line(error)}") from error
