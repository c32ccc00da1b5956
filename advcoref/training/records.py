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
from ..core.files import file_hash, json_hash
from ..core.plugins import source_hash
from ..core.runs import Record, Run, now
from ..data.corpus import Corpus, fingerprint
from ..data.formats import write_documents
from ..evaluation.fingerprints import Fingerprint
from ..evaluation.seen_documents import FORBIDDEN, seen_items, without_repeats
from ..evaluation.training_data import HELD_OUT, TrainingText, training_text
from ..model.coref import CorefModel
from ..network.catalogue import find_network
from ..network.contract import Network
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
    data = {name: getattr(corpus, name) for name in ("name", "split_seed", "licence", "credit")}
    if corpus.members:
        data["parts"] = [
            {name: getattr(member, name) for name in ("name", "licence", "credit")}
            for member in corpus.members
        ]
    if not corpus.source:
        data["copy"] = copy_name(corpus)
    return Record(
        config=stored_form(config),
        data={**data, "source": config.data, "splits": sizes, "left_out": {}},
        adversary={
            "name": adversaries.name,
            "spelling": adversaries.spec,
            "source_hash": adversaries.source_hash,
        },
        versions=package_versions(),
        started=now(),
        caveats=caveats(config, corpus),
    )


def package_versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}}


def set_apart(config: TrainConfig, corpus: Corpus, splits: Splits, record: Record) -> TrainingText:
    """Keep training text out of the run's own scores. `splits` and `record` are changed to match.

    Returns:
        The fingerprints of all that the model will have learnt from.
    """
    if "left_out" in record.data:  # a run from an earlier release goes on with the documents that it had
        kept = without_repeats(splits)
        record.data["left_out"] = {name: len(splits[name]) - len(kept[name]) for name in ("train", "dev")}
        splits |= kept
        record.caveats += [
            f"{corpus.name} repeats held-out text in {count:,} of its {name} documents, which are left out."
            for name, count in record.data["left_out"].items()
            if count
        ]
    text = parents_text(config)
    text.add(corpus, splits)
    check_held_out(text, splits, record)
    return text


def check_held_out(text: TrainingText, splits: Splits, record: Record) -> None:
    """Note the dev and test documents in `text`, and take test out of `splits` if the model has seen any."""
    if not text.is_complete:
        record.caveats.append(
            "The check that no model which this one starts from has trained on its dev and test documents "
            "could not be made in full."
        )
    text.held_out = {name: list(map(Fingerprint.of, splits[name])) for name in HELD_OUT if name in splits}
    for name, outcome in (("dev", "its dev score may be too high"), ("test", "it has no test score")):
        if seen := seen_items(text.index(FORBIDDEN[name]), splits.get(name, ())):
            record.caveats.append(
                f"This model, or one that it starts from, has learnt from {len(seen):,} of its {name} "
                f"documents, so {outcome}."
            )
            if name == "test":
                del splits[name]


def parents_text(config: TrainConfig) -> TrainingText:
    """What the model that `config` starts from has learnt from."""
    if not config.init_from:
        return TrainingText()
    recorded = CorefModel.read_config(config.init_from).corpus  # this fetches a model from the Hub
    return training_text(Run(Path(config.init_from)), recorded)


def seen_by_parent(config: TrainConfig, corpus: Corpus) -> int:
    """How many of the corpus's test documents the model that `config` starts from has learnt from."""
    if not (config.init_from and corpus.is_split and "test" in corpus.splits):
        return 0
    return len(seen_items(parents_text(config).index(FORBIDDEN["test"]), corpus.documents("test")))


def copy_name(corpus: Corpus) -> str:
    """The file or folder in a run that keeps documents which were given in memory."""
    return f"{corpus.name}.jsonl" if "all" in corpus.parts else corpus.name


def write_copy(corpus: Corpus, run: Run) -> None:
    path = run.path / copy_name(corpus)
    if "all" in corpus.parts:
        write_documents(corpus.pooled(), path)
    else:
        for split in corpus.parts:
            write_documents(corpus.documents(split), path / f"{split}.jsonl")


def caveats(config: TrainConfig, corpus: Corpus) -> list[str]:
    """Warnings about how to read this run's scores. They are shown, and stored with the run."""
    preset, notes = PRESETS[config.preset], []
    if corpus.is_starter:
        notes.append("The starter corpus is small and model-labelled: its scores only show that things work.")
    if preset.get("wants_word_vectors") and not (config.word_vectors or config.init_from):
        notes.append(f"This is {config.preset} without word vectors. The published model has GloVe's.")
    if corpus.singletons and not config.schedule.mention_weight:
        notes.append(f"{corpus.name} has singletons, and a model with no mention loss predicts none.")
    return [*notes, *filter(None, [preset.get("note")])]


def describe_setup(model: CorefModel, config: TrainConfig, accelerator: Accelerator) -> dict[str, Any]:
    """What else the run's weights and speed depend on, beside its config and data."""
    return {
        "frozen_encoder_hash": model.feature_cache and model.feature_cache.revision,
        "word_vectors_hash": config.word_vectors and file_hash(Path(config.word_vectors)),
        "network_source_hash": _network_source_hash(config.model.network),
        "processes": accelerator.num_processes,
        "trainable_parameters": sum(parameter.numel() for parameter in trainable(model).values()),
        "machine": {"device": accelerator.device.type, "threads": torch.get_num_threads()},
    }


def _network_source_hash(name: str) -> str | None:
    """Of the classes that define a user's network. None for advcoref's own, which an upgrade may touch."""
    kinds = [kind for kind in find_network(name).__mro__ if issubclass(kind, Network)]
    hashes = [source_hash(kind) for kind in kinds if not kind.__module__.startswith("advcoref.")]
    return json_hash(hashes)[:12] if hashes else None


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
