"""The options that `train` and `ablate` share, and the settings that they stand for."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from advcoref.core.errors import AdvcorefError

Data = Annotated[str | None, Option(help="A corpus name, a folder or a file.  [default: ontogum]")]
Language = Annotated[
    str | None,
    Option(metavar="CODE", help="Of your own files, as in es. The model remembers it.  [default: en]"),
]
Preset = Annotated[
    str | None,
    Option(help="base, tuned, small, accurate, large, lee2018 or lee2017.  [default: base]"),
]
Encoder = Annotated[str | None, Option(help="A Hugging Face id or a folder, in place of the preset's.")]
Tune = Annotated[
    str | None,
    Option(
        metavar="WHAT",
        help="What the encoder learns: none, lora or all. lora:4 starts at layer 4.  [default: the preset's]",
    ),
]
Norm = Annotated[str | None, Option(help="What has size eps: row, global or sign.  [default: row]")]
Epochs = Annotated[int | None, Option(help="How many passes over the training set.")]
MaxSteps = Annotated[int | None, Option(help="How many updates, instead of --epochs.")]
ConfigFile = Annotated[Path | None, Option("--config", help="A TOML file of settings. Flags override it.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any setting, as in model.max_width=10.")
]
WordVectors = Annotated[
    str | None, Option(metavar="FILE", help="Static word vectors: a GloVe or word2vec text file.")
]
InitFrom = Annotated[str | None, Option(metavar="MODEL", help="Adapt this trained model to --data.")]
Trackers = Annotated[list[str] | None, Option("--track", help="Also log to a tracker, such as tensorboard.")]


def setting_layers(options: Mapping[str, Any], *command_options: str) -> list[dict[str, Any]]:
    """The layers for `make_config`: the file, each --set, then the shared flags and a command's `own`."""
    from advcoref.training.config import read_config

    if options["epochs"] is not None and options["max_steps"] is not None:
        raise AdvcorefError("Give --epochs or --max-steps, not both.")
    if options["max_steps"] is not None and options["max_steps"] < 1:
        raise AdvcorefError(f"--max-steps must be at least 1, not {options['max_steps']}.")

    def given(*names: str) -> dict[str, Any]:
        return {name: options[name] for name in names if options[name] not in (None, ())}

    flags = given(
        "data",
        "language",
        "preset",
        "norm",
        "seed",
        "word_vectors",
        "init_from",
        "trackers",
        *command_options,
    )
    tuning = {"tune_encoder": options["tune"]} if options["tune"] else {}
    flags |= {"model": given("encoder") | tuning, "schedule": given("epochs", "max_steps")}
    from_file = read_config(Path(options["config_file"])) if options["config_file"] else {}
    return [from_file, *map(read_assignment, options["assignments"] or []), flags]


def read_assignment(text: str, flag: str = "--set", example: str = "model.max_width=10") -> dict[str, Any]:
    name, equals, written = (part.strip() for part in text.partition("="))
    if not equals:
        raise AdvcorefError(f"Write {flag} {text} as NAME=VALUE, as in {example}.")
    try:
        value = tomllib.loads(f"value = {written}")["value"]
    except tomllib.TOMLDecodeError:
        value = written  # text needs no quotes here
    table, dot, key = name.partition(".")
    return {table: {key: value}} if dot else {name: value}
