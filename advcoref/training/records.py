"""What a run records of itself, and whether a stored run may go on as this one."""

import platform
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator

from ..adversarial.sets import AdversarySet
from ..core.errors import AdvcorefError
from ..core.files import file_hash
from ..core.runs import Record, Run, find_folder, now
from ..data.corpus import Corpus, fingerprint
from ..evaluation.seen_documents import count_seen
from ..model.coref import CorefModel
from .config import PRESETS, TrainConfig, stored_form
from .optimiser import trainable
from .preparation import Splits

_PACKAGES = ("advcoref", "torch", "transformers", "accelerate", "datasets")


def make_record(config: TrainConfig, corpus: Corpus, splits: Splits, adversaries: AdversarySet) -> Record:
    sizes = {
        name: {
            "documents": len(documents),
            "words": sum(len(d.words) for d in documents),
            "hash": fingerprint(documents),
        }
        for name, documents in splits.items()
    }
    data = {name: getattr(corpus, name) for name in ("name", "source", "split_seed", "licence", "credit")}
    if corpus.members:
        data["parts"] = [
            {name: getattr(member, name) for name in ("name", "licence", "credit")}
            for member in corpus.members
        ]
    return Record(
        config=stored_form(config),
        data={**data, "splits": sizes},
        adversary={
            "name": adversaries.name,
            "spelling": adversaries.spec,
            "source_hash": adversaries.source_hash,
        },
        versions={"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}},
        started=now(),
        caveats=caveats(config, corpus),
    )


def seen_by_parent(config: TrainConfig, corpus: Corpus) -> int:
    """How many of the corpus's test documents the model that `config` starts from has trained on."""
    if not (config.init_from and corpus.is_split and "test" in corpus.splits):
        return 0
    recorded = CorefModel.read_config(config.init_from).corpus
    return count_seen(Run(find_folder(config.init_from)), recorded, corpus.first, "test")


def caveats(config: TrainConfig, corpus: Corpus) -> list[str]:
    """Warnings about how to read this run's scores. They are shown, and stored with the run."""
    preset, found = PRESETS[config.preset], []
    if corpus.is_starter:
        found.append("The starter corpus is small and model-labelled: its scores only show that things work.")
    if preset.get("wants_word_vectors") and not (config.word_vectors or config.init_from):
        found.append(f"This is {config.preset} without word vectors. The published model has GloVe's.")
    if corpus.singletons and not config.schedule.mention_weight:
        found.append(f"{corpus.name} has singletons, and a model with no mention loss predicts none.")
    return [*found, *filter(None, [preset.get("note")])]


def describe_setup(model: CorefModel, config: TrainConfig, accelerator: Accelerator) -> dict[str, Any]:
    """What else the run's weights and speed depend on, beside its config and data."""
    return {
        "frozen_encoder_hash": model.feature_cache and model.feature_cache.revision,
        "word_vectors_hash": config.word_vectors and file_hash(Path(config.word_vectors)),
        "processes": accelerator.num_processes,
        "trainable_parameters": sum(parameter.numel() for parameter in trainable(model).values()),
        "machine": {"device": accelerator.device.type, "threads": torch.get_num_threads()},
    }


def check_same_run(run: Run, stored: Record, wanted: Record) -> None:
    # An upgrade may touch the built-in adversaries' files, and must not strand a run.
    upgraded = stored.versions["advcoref"] != wanted.versions["advcoref"]

    def identity(record: Record) -> dict[str, Any]:
        # A step's windows may be cut into other passes, so that a run can go on with less memory.
        schedule = dict(record.config["schedule"])
        schedule["batch_size times accumulate"] = schedule.pop("batch_size") * schedule.pop("accumulate")
        return {
            **{name: value for name, value in record.config.items() if name not in ("data", "trackers")},
            "schedule": schedule,
            "data": {name: split["hash"][:12] for name, split in record.data["splits"].items()},
            "adversary's source": None if upgraded else record.adversary["source_hash"][:12],
            **{name: value for name, value in record.setup.items() if name != "machine" and wanted.setup},
        }

    if changes := list(_changes(identity(stored), identity(wanted))):
        raise AdvcorefError(
            f"{run.path} cannot be resumed, because {'; '.join(changes)}. "
            "Undo that, or start a new run with another --out."
        )


def _changes(before: Mapping[str, Any], after: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    # A setting that `before` lacks came with a later release, whose default keeps the old behaviour.
    for name, old in before.items():
        new = after.get(name)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from _changes(old, new, f"{prefix}{name}.")
        elif old != new:
            yield f"{prefix}{name} was {old} and is now {new}"
