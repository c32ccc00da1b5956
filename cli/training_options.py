"""The options that `train` and `ablate` share, and the settings that they stand for."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from advcoref.errors import AdvcorefError

Data = Annotated[str | None, Option(help="A corpus name, a folder or a file.  [default: ontogum]")]
Preset = Annotated[str | None, Option(help="base, large, lee2018 or lee2017.  [default: base]")]
Encoder = Annotated[str | None, Option(help="A Hugging Face id or a folder, in place of the preset's.")]
Norm = Annotated[str | None, Option(help="What has size eps: row, global or sign.  [default: row]")]
Epochs = Annotated[int | None, Option(help="How many passes over the training set.")]
MaxSteps = Annotated[int | None, Option(help="How many updates, instead of --epochs.")]
ConfigFile = Annotated[Path | None, Option("--config", help="A TOML file of settings. Flags override it.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any setting, as in model.max_width=10.")
]
WordVectors = Annotated[Path | None, Option(help="Static word vectors: a GloVe or word2vec text file.")]
InitFrom = Annotated[str | None, Option(metavar="MODEL", help="Adapt this trained model to --data.")]
Trackers = Annotated[list[str] | None, Option("--track", help="Also log to a tracker, such as tensorboard.")]


def setting_layers(
    config_file: Path | None,
    assignments: list[str] | None,
    *,
    encoder: str | None,
    epochs: int | None,
    max_steps: int | None,
    word_vectors: Path | None,
    **others: Any,
) -> list[dict[str, Any]]:
    """The layers for `make_config`: the file, then each --set, then the flags that were given."""
    from advcoref.training.config import read_config

    if epochs is not None and max_steps is not None:
        raise AdvcorefError("Give --epochs or --max-steps, not both.")
    if max_steps is not None and max_steps < 1:
        raise AdvcorefError(f"--max-steps must be at least 1, not {max_steps}.")
    flags = {
        **_given(others | {"word_vectors": word_vectors and str(word_vectors)}),
        "model": _given({"encoder": encoder}),
        "schedule": _given({"epochs": epochs, "max_steps": max_steps}),
    }
    return [read_config(config_file) if config_file else {}, *map(_assignment, assignments or []), flags]


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _assignment(text: str) -> dict[str, Any]:
    name, equals, written = (part.strip() for part in text.partition("="))
    if not equals:
        raise AdvcorefError(f"Write --set {text} as NAME=VALUE, as in model.max_width=10.")
    try:
        value = tomllib.loads(f"value = {written}")["value"]
    except tomllib.TOMLDecodeError:
        value = written  # text needs no quotes here
    table, dot, key = name.partition(".")
    return {table: {key: value}} if dot else {name: value}
