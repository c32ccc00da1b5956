"""Saving and loading: JSON and safetensors, whole or an error."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from huggingface_hub.errors import StrictDataclassError
from safetensors import SafetensorError
from torch import Tensor
from transformers import MODEL_MAPPING, AutoConfig, AutoTokenizer

from ..core.errors import AdvcorefError, DataError
from ..core.files import check_version
from ..network.config import FORMAT_VERSION, CorefConfig
from .devices import mapped_device
from .locating import locate_model
from .parts import NetworkModel
from .pretrained import first_line, has_vocabulary, quietly
from .ready import ADAPTERS, ENCODER, load_ready, pinned_revision, save_ready, save_weights
from .upgrade import RENAMED

AutoConfig.register(CorefConfig.model_type, CorefConfig, exist_ok=True)

WEIGHTS = "model.safetensors"
TASK = "coreference-resolution"
SHIM = "modeling_advcoref"
SHIM_SOURCE = '''"""Lets transformers find this model's classes in the installed package."""

try:
    from advcoref import CorefConfig, CorefModel
    from advcoref.integrations.pipeline import CorefPipeline
except ModuleNotFoundError as error:
    raise ImportError("This model needs the advcoref package. Its card says how to install it.") from error

__all__ = ["CorefConfig", "CorefModel", "CorefPipeline"]
'''

# Options that also apply to a ready model's encoder. `revision` and `subfolder` do not.
_ACCESS_OPTIONS = ("cache_dir", "force_download", "local_files_only", "token")
_LOCATION_OPTIONS = (*_ACCESS_OPTIONS, "revision", "subfolder")
LOADING_OPTIONS = (*_LOCATION_OPTIONS, "device_map", "dtype")
# With these a config could have transformers read a pickle, or fetch and run a kernel.
_FOREIGN = re.compile(
    "transformers_weights|quantization_config|configuration_files|.*_implementation(_internal)?"
)


class StoredModel(NetworkModel):
    """Adds to transformers' own methods: the tokenizer travels too, and every weight is accounted for."""

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **options: Any) -> Any:
        """Load a model. No code from its folder is run, and no pickle is read.

        Args:
            pretrained_model_name_or_path: a ready model's name, a folder or a Hub id. Other arguments are
                transformers' own, such as `revision`, `token`, `cache_dir` and `device_map`.

        Returns:
            The model with its tokenizer, ready to predict.
        """
        source = str(pretrained_model_name_or_path)
        wants_report = options.pop("output_loading_info", False)
        options.update(
            use_safetensors=True, output_loading_info=True, trust_remote_code=False, use_kernels=False
        )
        dtype = options.pop("dtype", None) or options.pop("torch_dtype", None) or "auto"
        dtype = getattr(torch, dtype.replace("auto", "float32"), None) if isinstance(dtype, str) else dtype
        if not isinstance(dtype, torch.dtype):
            raise AdvcorefError("Give dtype as float32, bfloat16 or float16.")
        device_map = options.pop("device_map", None)
        device = None if device_map is None else mapped_device(device_map)
        location = {name: options.pop(name) for name in _LOCATION_OPTIONS if name in options}
        with _loading(source):
            folder = locate_model(source, **location)
            config = _read_config(folder, source)
            if (folder / ENCODER).is_file() and not (folder / WEIGHTS).is_file():
                config = options.get("config") or config
                config.update({name: options[name] for name in options.keys() & config.to_dict().keys()})
                access = {name: location[name] for name in _ACCESS_OPTIONS if name in location}
                ready = load_ready(cls, config, folder, **access).to(device=device, dtype=dtype)
                ready.name_or_path = str(folder.resolve())
                return (ready, {"missing_keys": [], "unexpected_keys": []}) if wants_report else ready
            if not (folder / WEIGHTS).is_file():
                raise AdvcorefError(f"The model {source} has no {WEIGHTS}, the only weights that are read.")
            options.update(dtype=torch.float32, key_mapping=RENAMED)
            loaded: Any = super().from_pretrained(str(folder), *args, **options)
            model, report = loaded
            model.to(device=device, dtype=dtype)._restore(folder, source)
        for fault in ("missing", "unexpected"):
            if keys := sorted(report[f"{fault}_keys"]):
                raise AdvcorefError(f"The model {source} has {len(keys)} {fault} weights, such as {keys[0]}.")
        model.name_or_path = str(folder.resolve())  # how the model finds the record of its run
        return (model, report) if wants_report else model

    @staticmethod
    def read_config(source: str) -> CorefConfig:
        with _loading(source):
            return _read_config(locate_model(source), source)

    def _restore(self, folder: Path, source: str) -> None:
        if not (encoder := self.encoder):
            return
        encoder.freeze()  # loading makes every parameter trainable
        encoder.tokenizer = tokenizer = AutoTokenizer.from_pretrained(
            folder, config=self.config.encoder_config, trust_remote_code=False
        )
        if not (has_vocabulary(tokenizer) and (folder / "tokenizer_config.json").is_file()):
            raise AdvcorefError(f"The model {source} lacks its tokenizer's files. Copy the whole folder.")

    def save_pretrained(self, save_directory: str | PathLike[str], *args: Any, **options: Any) -> None:
        """Write the weights, config and tokenizer to the folder `save_directory`, with no local paths."""
        self._write_shim(folder := Path(save_directory))
        options["max_shard_size"] = "1000GB"  # loading reads one file
        options["save_original_format"] = False  # or an upgraded model's weights would get their old names
        with quietly():
            if self.encoder:
                self.encoder.tokenizer.save_pretrained(folder)
            super().save_pretrained(folder, *args, **options)
        if (folder / WEIGHTS).is_file():  # safetensors leaves it readable by its owner alone
            shutil.copymode(folder / f"{SHIM}.py", folder / WEIGHTS)

    def save_in_run(
        self, folder: Path, adapters: Mapping[str, Tensor], parents: Sequence[Path], *, may_refer: bool
    ) -> None:
        """Save a run's model: with its encoder by reference if that is a frozen public one, or else whole.

        Args:
            folder: where to write.
            adapters: those that this run has merged into the encoder. They are kept, for a ready model.
            parents: the folders of models whose encoder this one may have kept, with their adapters.
            may_refer: False for an encoder from a local folder.
        """
        inherited = next((path for parent in parents if (path := parent / ADAPTERS).is_file()), None)
        if may_refer and not adapters:
            self._write_shim(folder)
            with suppress(AdvcorefError):  # it is not the Hub's
                revision = next(filter(None, map(pinned_revision, parents)), None)
                save_ready(self, folder, inherited, revision=revision)
                return
        self.save_pretrained(folder)
        if adapters:
            save_weights(adapters, folder / ADAPTERS)

    def _write_shim(self, folder: Path) -> None:
        """Let transformers' `AutoModel` and `pipeline` open the folder."""
        self.config.auto_map = {"AutoConfig": f"{SHIM}.CorefConfig", "AutoModel": f"{SHIM}.CorefModel"}
        self.config.custom_pipelines = {TASK: {"impl": f"{SHIM}.CorefPipeline", "pt": ["AutoModel"]}}
        if self.encoder:
            self.config.encoder_config.name_or_path = ""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{SHIM}.py").write_text(SHIM_SOURCE, encoding="utf-8")

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = None) -> None:
        """Does nothing, or saving a model loaded through the shim would copy this source file."""


def _read_config(folder: Path, source: str) -> CorefConfig:
    path = folder / "config.json"
    try:
        stored = json.loads(path.read_bytes()) if path.is_file() else None
    except ValueError as error:
        raise DataError(f"is damaged ({error}).", path) from error
    if not isinstance(stored, dict) or stored.get("model_type") != CorefConfig.model_type:
        raise AdvcorefError(f"{source} holds no advcoref model. If it is a run, finish it first.")
    check_version(stored.get("format_version", 1), FORMAT_VERSION, path)  # before a newer field can confuse
    for name in (*stored, *(stored.get("encoder_config") or ())):
        if _FOREIGN.fullmatch(name):
            raise DataError(f"sets {name}, which advcoref never writes, and which could run code.", path)
    config = CorefConfig(**stored)
    if config.encoder_config and type(config.encoder_config) not in MODEL_MAPPING:
        raise DataError("names an encoder that transformers has no code for.", path)
    return config


@contextmanager
def _loading(source: str) -> Iterator[None]:
    try:
        with quietly():
            yield
    except (OSError, ValueError, TypeError, RuntimeError, SafetensorError, StrictDataclassError) as error:
        raise AdvcorefError(f"Could not load the model {source}: {first_line(error)}") from error
