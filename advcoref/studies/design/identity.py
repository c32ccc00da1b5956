"""When two runs are the same: by a hash within a release, and by their records across releases."""

import hashlib
import inspect
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch

from ...adversarial.contract import Adversary
from ...adversarial.sets import AdversarySet, parse_adversary
from ...core.errors import AdvcorefError
from ...core.files import file_hash, json_hash
from ...core.plugins import source_hash, split_spec
from ...core.runs import Record, find_folder
from ...model.coref import CorefModel
from ...model.feature_cache import FeatureCache
from ...network.catalogue import find_network
from ...network.contract import Network
from ...perturbations.contract import Perturbation
from ...training.config import TrainConfig, stored_form
from .arms import TABLES

OUR_PACKAGES = ("advcoref", "advcoref_adversaries")

SplitHashes = Mapping[str, str]


@dataclass(frozen=True)
class StartingPoint:
    """Hashes of what a run loads, since a name or a folder may hold something else tomorrow."""

    recorded: Mapping[str, str | None]  # as the `setup` of a run's record has them
    others: Sequence[str]

    @classmethod
    def of(cls, model: CorefModel, config: TrainConfig) -> Self:
        recorded = {
            "frozen_encoder_hash": model.feature_cache.revision if model.feature_cache else None,
            "word_vectors_hash": file_hash(Path(config.word_vectors)) if config.word_vectors else None,
        }
        # A user's network counts by its code. Ours counts by its name, as all of advcoref does.
        others = list(map(source_hash, _users_classes([find_network(config.model.network)])))
        if model.encoder and not model.feature_cache:
            others.append(FeatureCache(model.encoder).revision)
        for weight in model.state_dict().values() if config.init_from else ():
            others.append(hashlib.sha256(weight.flatten().view(torch.uint8).numpy()).hexdigest())
        return cls(recorded, others)


class RunIdentity(NamedTuple):
    """All that shapes a run."""

    adversaries: AdversarySet
    config: TrainConfig
    splits: SplitHashes
    start: StartingPoint

    def hash(self, singletons: bool) -> str:
        """An upgrade can change it. `singletons` is whether the corpus marks them."""
        loaded = [self.adversaries.source_hash, dict(self.start.recorded), self.start.others]
        return json_hash([_settings(stored_form(self.config)), self.splits, singletons, loaded])

    def matches(self, record: Record) -> bool:
        """Whether another release's run had these settings and data, and no file that it loaded is newer."""
        spec, names = record.config["adversary"], [name for name, _ in self.adversaries.members]
        if record.finished and [name for name, _ in split_spec(spec)] == names:
            with suppress(AdvcorefError):  # the adversary may have gained a setting, or lost one
                spec = spec if spec == self.config.adversary else parse_adversary(spec).spec
        started = datetime.fromisoformat(record.started).timestamp()
        return (
            _settings({**record.config, "adversary": spec}) == _settings(stored_form(self.config))
            and split_hashes(record) == self.splits
            and all(record.setup.get(name) == value for name, value in self.start.recorded.items())
            and all(file.stat().st_mtime <= started for file in self._unrecorded_files(record))
        )

    def _unrecorded_files(self, record: Record) -> Iterable[Path]:
        """The user's files that the run loaded, and of which its record has no hash that we can check."""
        config, adversaries = self.config, self.adversaries
        plugins: list[type] = [find_network(config.model.network)]
        if record.adversary["source_hash"] != adversaries.source_hash:  # that mixes plugins' files with ours
            plugins += (type(member) for _, member in adversaries.members)
        for module in map(inspect.getmodule, _users_classes(plugins)):
            yield Path(getattr(module, "__file__", None) or "")  # a notebook has only its folder
        if config.init_from or not record.setup.get("frozen_encoder_hash"):
            weights = find_folder(config.init_from or config.model.encoder)
            yield from (file for ending in ("safetensors", "bin") for file in weights.glob(f"*.{ending}"))


def split_hashes(record: Record) -> SplitHashes:
    return {name: split["hash"] for name, split in record.data["splits"].items()}


def _settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """Those that shape a run, less the defaults: a release that lacked a setting behaved as its default."""

    def flat(stored: Mapping[str, Any]) -> dict[str, Any]:
        inner = {f"{table}.{name}": value for table in TABLES for name, value in stored[table].items()}
        return {name: stored[name] for name in stored if name not in (*TABLES, "data", "trackers")} | inner

    defaults = flat(stored_form(TrainConfig()))
    return {name: value for name, value in sorted(flat(config).items()) if value != defaults.get(name)}


def shared_settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """Those that an ablation's runs have in common."""
    return {
        key: value for key, value in _settings(config).items() if key not in ("adversary", "alpha", "seed")
    }


def _users_classes(plugins: Iterable[type]) -> list[type]:
    """Those of the classes and their bases that come from outside advcoref."""
    kinds = (kind for plugin in plugins for kind in plugin.__mro__)
    contracts = Adversary | Perturbation | Network
    return [
        kind
        for kind in kinds
        if issubclass(kind, contracts) and kind.__module__.split(".")[0] not in OUR_PACKAGES
    ]
