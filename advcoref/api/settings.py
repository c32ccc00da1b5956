"""Turns the keyword arguments that `train` and `ablate` share into training settings."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypedDict

from ..core.errors import AdvcorefError, unknown
from ..core.runs import Record, Run, find_folder, read_record
from ..training.config import TUNING, TrainConfig, read_config, stored_form
from .arguments import AnyPath

Layer = dict[str, Any]  # shaped like the TOML file of `--config`


class TrainingOptions(TypedDict, total=False):
    """Each is the flag of the same name. None is the same as leaving it out."""

    language: str | None
    preset: str | None
    network: str | type | None  # a name such as `span` or `my.py:Mine`, or the class
    encoder: AnyPath | None
    tune: str | None
    norm: str | None
    epochs: int | None
    max_steps: int | None
    config: AnyPath | Mapping[str, Any] | None  # a TOML file or its contents, or a run to repeat
    set: Mapping[str, Any] | Iterable[str] | None  # {"model.antecedents": 20}, or ["model.antecedents=20"]
    word_vectors: AnyPath | None
    init_from: AnyPath | None
    track: str | Iterable[str] | None


def setting_layers(options: Mapping[str, Any], **top_level: Any) -> list[Layer]:
    """The layers that `make_config` takes, each of which overrides those before it.

    Args:
        options: `TrainingOptions`. Any other name is an error.
        top_level: the caller's further settings, such as `data`, `seed` or `adversary`. None is left out.

    Returns:
        The layer of `config`, which may be empty; one for each item of `set`; and one for all the rest.
    """
    for name in options.keys() - TrainingOptions.__annotations__.keys():
        raise unknown("option", name, [*TrainingOptions.__annotations__, *top_level])
    flags = {
        name: fspath(value) if isinstance(value, PathLike) else value
        for name, value in {**options, **top_level}.items()
        if value is not None
    }
    if "epochs" in flags and "max_steps" in flags:
        raise AdvcorefError("Give --epochs or --max-steps, not both.")
    if flags.get("max_steps") == 0:
        raise AdvcorefError("--max-steps must be at least 1, not 0.")

    def table(**settings: str) -> Layer:
        return {setting: flags.pop(flag) for setting, flag in settings.items() if flag in flags}

    tables = {
        "model": table(network="network", encoder="encoder", tune_encoder="tune"),
        "schedule": table(epochs="epochs", max_steps="max_steps"),
    }
    if trackers := flags.pop("track", None):
        flags["trackers"] = [trackers] if isinstance(trackers, str) else list(trackers)
    config, assignments = flags.pop("config", {}), flags.pop("set", ())
    if isinstance(assignments, Mapping):
        layers = [_nested(name, value) for name, value in assignments.items()]
    else:
        layers = list(map(read_assignment, [assignments] if isinstance(assignments, str) else assignments))
    layers.append(flags | tables)

    if record := repeated_run(config):
        return [_settings_of(record, overridden={name for layer in layers for name in layer}), *layers]
    return [dict(config) if isinstance(config, Mapping) else read_config(Path(config)), *layers]


def repeated_run(config: AnyPath | Mapping[str, Any] | None) -> Record | None:
    """The record that `config` names, if it is a run's folder, its `run.json` or a ready model."""
    if config is None or isinstance(config, Mapping):
        return None
    path = find_folder(config)
    if path.is_dir():
        return Run(path).read_record()
    return read_record(path) if path.suffix.lower() == ".json" else None


def read_assignment(text: str, flag: str = "--set", example: str = "model.antecedents=20") -> Layer:
    """`model.antecedents=20` as `{"model": {"antecedents": 20}}`. `flag` and `example` are for the error."""
    name, equals, written = (part.strip() for part in text.partition("="))
    if not equals:
        raise AdvcorefError(f"Write {flag} {text} as NAME=VALUE, as in {example}.")
    try:
        return _nested(name, tomllib.loads(f"value = {written}")["value"])
    except tomllib.TOMLDecodeError:
        return _nested(name, written)  # text needs no quotes here


def _nested(name: str, value: Any) -> Layer:
    table, dot, key = name.partition(".")
    return {table: {key: value}} if dot else {name: value}


def _settings_of(record: Record, overridden: set[str]) -> Layer:
    """All of a run's settings, so that nothing depends on what its preset has since become."""
    if record.members:
        raise AdvcorefError("That run is an ensemble. Repeat each of its members, and join them again.")
    settings, defaults = dict(record.config), stored_form(TrainConfig())
    for table in ("model", "schedule"):  # a setting that is newer than the run defaults to the old behaviour
        settings[table] = defaults[table] | settings[table]
    if settings.get("init_from") or "init_from" in overridden:  # the rest comes from the parent
        settings |= {"model": {name: settings["model"][name] for name in TUNING}, "word_vectors": None}
    for name in overridden & {"eps", "norm"}:  # the stored spec spells these out
        settings["adversary"] = re.sub(rf"(?<=[:,]){name}=(?:[\d.]+e\+|[^,+])*", "", settings["adversary"])
    return settings
