"""A run's settings: a preset, under a TOML file, under the flags."""

import json
import logging
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from ..adversarial.contract import BoundedAdversary
from ..adversarial.sets import parse_adversary
from ..core.errors import AdvcorefError, DataError, unknown
from ..core.runs import Run, new_run
from ..core.settings import Amount, Count, Share, Size, build
from ..data.corpus import language_of
from ..data.textfile import read_text
from ..model.coref import CorefModel
from ..model.devices import choose_device
from ..network.architecture import Architecture
from ..network.batching import batching_for
from ..network.catalogue import NETWORKS, find_network
from ..text.languages import english

log = logging.getLogger(__name__)


def _read_presets() -> dict[str, Any]:
    presets = tomllib.loads(files(__package__).joinpath("presets.toml").read_text("utf-8"))
    for preset in presets.values():
        for table in ("model", "schedule") if "extends" in preset else ():
            preset[table] = presets[preset["extends"]][table] | preset.get(table, {})
    return presets


PRESETS = _read_presets()
MULTILINGUAL = {
    "FacebookAI/roberta-base": "FacebookAI/xlm-roberta-base",
    "FacebookAI/roberta-large": "FacebookAI/xlm-roberta-large",
}
SPAN_SETTINGS = {"max_width", "head_values"}
TUNING = {"tune_encoder", "lora_rank"}  # the model's settings that --init-from does not inherit


@dataclass(frozen=True)
class Schedule:
    """The table `[schedule]`.

    Attributes:
        epochs: passes over the training set.
        max_steps: the length in updates, in place of `epochs`, unless it is 0.
        learning_rate: AdamW's rate.
        encoder_learning_rate: its rate for the encoder's own weights.
        adapter_learning_rate: its rate for LoRA's adapters.
        decay: `linear` to zero, or `staircase`, which is ×0.999 every 100 steps.
        warmup: the share of the steps in which the rate rises.
        weight_decay: AdamW's decay.
        max_gradient_norm: gradients are clipped to this, unless it is 0.
        mention_weight: the mention loss's λ. A model predicts singletons if its corpus has them and this is
            not 0.
        frozen_epochs: before an encoder is tuned, train the rest alone for this long.
        frozen_learning_rate: the rate of that warm start.
        window_words: cut each document into windows of about this length, anew each epoch. Evaluation reads
            whole documents.
        window_sentences: or else train on one random run of this many sentences.
        hide_metadata: how often a window loses its genre, and how often its speakers.
        batch_size: windows in a pass. 0 is one on a CPU and four on a GPU.
        accumulate: passes in a step, in each process.
        precision: `float32`, `bf16` or `fp16`.
        evaluate_every: steps between evaluations. 0 is once an epoch.
        patience: stop after this many evaluations with no gain. 0 never does.
        tune_threshold: choose the link threshold on dev, from -4 to 2. The dev score is then slightly
            optimistic, so the history also has `dev_f1_untuned`.
        checkpoint_seconds: the longest time between checkpoints. Each evaluation saves one too.
    """

    epochs: Size = 1
    max_steps: Count = 0
    learning_rate: Amount = 1e-3
    encoder_learning_rate: Amount = 1e-5
    adapter_learning_rate: Amount = 4e-4
    decay: Literal["staircase", "linear"] = "staircase"
    warmup: Share = 0.0
    weight_decay: Amount = 0.0
    max_gradient_norm: Amount = 5.0
    mention_weight: Amount = 0.0

    frozen_epochs: Count = 0
    frozen_learning_rate: Amount = 2e-3

    window_words: Count = 0
    window_sentences: Count = 50
    hide_metadata: Share = 0.2
    batch_size: Count = 1
    accumulate: Size = 1
    precision: Literal["float32", "bf16", "fp16"] = "float32"

    evaluate_every: Count = 0
    patience: Count = 0
    tune_threshold: bool = False
    checkpoint_seconds: Amount = 300.0


@dataclass(frozen=True)
class TrainConfig:
    preset: str = "base"
    data: str | None = None
    language: str | None = None  # of the user's own files
    split_seed: Count = 0  # for data in one file
    adversary: str = "none"
    alpha: Share = 0.6
    seed: Count = 0
    word_vectors: str | None = None
    init_from: str | None = None
    trackers: tuple[str, ...] = ()
    model: Architecture = field(default_factory=Architecture)
    schedule: Schedule = field(default_factory=Schedule)


def make_config(*layers: Mapping[str, Any], stored: Mapping[str, Any] | None = None) -> TrainConfig:
    """Lay each of `layers` over the last, starting from their preset or from a run's `stored` config.

    A layer is shaped like TrainConfig, and may also hold `eps` and `norm` for the adversary.
    """
    asked = _merge(*layers)
    is_new = stored is None
    if stored is None:
        name = asked.get("preset", "base")
        if not isinstance(name, str) or name not in PRESETS:
            raise unknown("preset", str(name), PRESETS)
        stored = {table: PRESETS[name][table] for table in ("model", "schedule")}
        stored["model"] = stored["model"] | _encoder_for_language(stored["model"], asked)
    if asked.get("init_from") and (asked["model"].keys() - TUNING or asked.get("word_vectors")):
        raise AdvcorefError(
            "--init-from keeps that model's encoder, word vectors and sizes. Leave those out."
        )

    values = _merge(stored, asked)
    flags: dict[str, Any] = {name: values.pop(name) for name in ("eps", "norm") if name in values}
    if isinstance(network := values["model"].get("network"), type):
        values["model"]["network"] = NETWORKS.name_of(network)
    values["model"] = build(Architecture, values["model"], "[model]")
    find_network(values["model"].network)
    if is_new and values["model"].network == "head-first":
        for name in sorted(asked["model"].keys() & SPAN_SETTINGS):
            log.warning(f"The head-first network has no {name}. For it to count, add --network span.")
    values["schedule"] = build(Schedule, values["schedule"], "[schedule]")
    if not values["schedule"].batch_size:  # the run records the number, and keeps it on any other device
        values["schedule"] = replace(values["schedule"], batch_size=batching_for(choose_device()).windows)
    config = build(TrainConfig, values, "training")
    if is_new and config.init_from:
        values["model"] = _inherited(config.init_from, config.model, "tune_encoder" in asked["model"])
    spec = _full_spec(config.adversary, flags, fresh=values["model"].tunes_every_layer)
    return build(TrainConfig, {**values, "adversary": spec}, "training")


def _encoder_for_language(preset: Mapping[str, Any], asked: Mapping[str, Any]) -> dict[str, str]:
    """The preset's encoder's multilingual twin, if the data is not English and no encoder was named."""
    twin = MULTILINGUAL.get(preset.get("encoder", ""))
    if not twin or "encoder" in asked["model"] or asked.get("init_from"):
        return {}
    language = asked.get("language")  # documents in memory have no other
    if isinstance(data := asked.get("data"), str):
        language = language_of(data, language)
    return {} if language in (None, english.LANGUAGE.code) else {"encoder": twin}


def _inherited(parent: str, wanted: Architecture, is_asked: bool) -> Architecture:
    """The parent's architecture, with its encoder tuned as `wanted` says where the parent's layers allow."""
    inherited = CorefModel.read_config(parent).architecture
    if is_asked and wanted.tuning and not inherited.has_encoder:
        raise AdvcorefError(f"{parent} has no encoder to tune.")
    if wanted.is_wholly_tuned == inherited.is_wholly_tuned:
        return replace(inherited, **{name: getattr(wanted, name) for name in TUNING})
    if is_asked:
        raise AdvcorefError(
            f"{parent} had its whole encoder tuned, and can only go on so. Give --tune all."
            if inherited.is_wholly_tuned
            else f"{parent} mixes its encoder's layers, so its embeddings stay frozen. Give --tune all:1."
        )
    return inherited


def read_config(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise DataError(f"is not valid TOML: {error}.", path) from None


def name_run(config: TrainConfig) -> Run:
    """A new folder under `runs/`, such as `runs/base-fgsm-span`."""
    return new_run(f"{config.preset}-{parse_adversary(config.adversary).name}")


def stored_form(config: TrainConfig) -> dict[str, Any]:
    """The config as `run.json` holds it, with lists in place of tuples."""
    return dict(json.loads(json.dumps(asdict(config))))


def _merge(*layers: Mapping[str, Any]) -> dict[str, Any]:
    merged: dict[str, Any] = {"model": {}, "schedule": {}}
    for layer in layers:
        for name, value in layer.items():
            if name not in ("model", "schedule"):
                merged[name] = value
            elif not isinstance(value, Mapping):
                raise AdvcorefError(f"{name} is a table: write [{name}], with its settings under it.")
            else:
                if "epochs" in value:  # asking for epochs lifts an earlier layer's number of steps
                    merged[name]["max_steps"] = 0
                merged[name].update(value)
    return merged


def _full_spec(spec: str, flags: Mapping[str, Any], *, fresh: bool) -> str:
    adversaries = parse_adversary(spec, fresh=fresh, **flags)
    checked = build(BoundedAdversary, flags, "adversary")
    for name in flags:
        taken = [getattr(member, name) for _, member in adversaries.members if hasattr(member, name)]
        if not taken:
            log.warning(f"The adversary {adversaries.name} has no {name}, so --{name} changes nothing.")
        elif getattr(checked, name) not in taken:
            raise AdvcorefError(f"--{name} is {flags[name]}, but the adversary is {spec}. Give it once.")
    return adversaries.spec
