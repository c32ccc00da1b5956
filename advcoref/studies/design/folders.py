"""Where an ablation and its runs live. A folder's name ends in a hash of everything that shapes its runs.

An upgrade can change those hashes, so a run of another release is recognised by what its record says.
"""

import hashlib
import inspect
import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import torch

from ...adversarial.contract import Adversary
from ...adversarial.sets import AdversarySet, parse_adversary
from ...core.errors import AdvcorefError
from ...core.files import file_hash, json_hash
from ...core.plugins import source_hash, split_spec
from ...core.runs import LONGEST_NAME, RUNS_FOLDER, Record, Run, find_folder, slug
from ...data.corpus import Corpus, fingerprint
from ...model.coref import CorefModel
from ...model.feature_cache import FeatureCache
from ...network.catalogue import find_network
from ...network.contract import Network
from ...perturbations.contract import Perturbation
from ...training.config import TrainConfig, stored_form
from .arms import TABLES, ArmSetting

log = logging.getLogger(__name__)

MARKER = ".ablation"  # marks an ablation's folder before it has an ablation.json
HASH_LENGTH = 8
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


class Folders:
    """Names an ablation's folder, `home`, and the folders of its runs.

    Args:
        base: the settings that all arms share, before any sweep.
        splits: those of each seed and fold.
        out: the folder that the user chose, if any.
        shards: the folders that runs will be merged from.
    """

    def __init__(
        self,
        base: TrainConfig,
        corpus: Corpus,
        splits: Sequence[SplitHashes],
        out: Path | None,
        shards: Sequence[Path],
    ):
        name, shared = slug(f"ablation-{base.preset}-{corpus.name}"), _shared_settings(stored_form(base))
        homes = [out] if out else list(RUNS_FOLDER.glob(f"{name}-{'?' * HASH_LENGTH}"))
        self._others, self._singletons = _runs_of_other_releases([*homes, *shards]), corpus.singletons
        usual = RUNS_FOLDER / f"{name}-{json_hash([shared, fingerprint(corpus.pooled())])[:HASH_LENGTH]}"
        begun = (
            path.parent
            for path, record in self._others.items()
            if path.parent in homes
            and _shared_settings(record.config) == shared
            and split_hashes(record) in splits
        )
        self.home = out or (usual if usual.exists() else next(begun, usual))
        self._searched = [self.home, *shards]
        runs = (file.parent for folder in reversed(self._searched) for file in folder.glob("[!.]*/run.json"))
        self._names = {run.name[-HASH_LENGTH:]: run.name for run in runs}
        held = {path.name for path in self.home.glob("*")} - {".lock"}
        if self.home.is_file() or (held and held.isdisjoint([MARKER, "ablation.json"])):
            raise AdvcorefError(
                f"{self.home} exists already, and is not an ablation's folder. Choose another --out."
            )

    def run(
        self, setting: ArmSetting, config: TrainConfig, splits: SplitHashes, start: StartingPoint, suffix: str
    ) -> Run:
        """The folder in which that run was begun, under any label or release, or else a new one."""
        loaded = [setting.adversaries.source_hash, dict(start.recorded), start.others]
        identity = json_hash([_settings(stored_form(config)), splits, self._singletons, loaded])[:HASH_LENGTH]
        begun = (
            path.name
            for path, record in self._others.items()
            if path.parent in self._searched
            and _is_same_run(record, setting.adversaries, config, splits, start)
        )
        new = f"{slug(setting.name)[:LONGEST_NAME]}-{suffix}-{identity}"
        return Run(self.home / (self._names.get(identity) or next(begun, new)))

    def note_releases(self, runs: Sequence[Run]) -> list[str]:
        """Give notice of what becomes of other releases' runs. Returns a caveat if any of them is used."""
        names, caveats = {run.path.name for run in runs}, []
        searched = {path: record for path, record in self._others.items() if path.parent in self._searched}
        if used := {path.name: record for path, record in searched.items() if path.name in names}:
            caveats.append(f"{len(used)} of the {len(runs)} runs began under {_releases(used.values())}.")
            log.warning("%s They are reused. To train them anew, give another --out.", caveats[0])
        nearby = searched if self.home.exists() else self._others
        unused = {path: record for path, record in nearby.items() if path.name not in used}
        if unused and not all(run.exists or run.path.name in used for run in runs):
            folders = ", ".join(sorted({str(path.parent) for path in unused}))
            log.warning(
                f"{len(unused)} run(s) of {_releases(unused.values())} in {folders} are kept but not used, "
                "since their arms, settings or data differ, or a file that they load is newer than they are."
            )
        return caveats


def split_hashes(record: Record) -> SplitHashes:
    return {name: split["hash"] for name, split in record.data["splits"].items()}


def _settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """Those that shape a run, less the defaults: a release that lacked a setting behaved as its default."""

    def flat(stored: Mapping[str, Any]) -> dict[str, Any]:
        inner = {f"{table}.{name}": value for table in TABLES for name, value in stored[table].items()}
        return {name: stored[name] for name in stored if name not in (*TABLES, "data", "trackers")} | inner

    defaults = flat(stored_form(TrainConfig()))
    return {name: value for name, value in sorted(flat(config).items()) if value != defaults.get(name)}


def _shared_settings(config: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in _settings(config).items() if name not in ("adversary", "alpha", "seed")
    }


def _is_same_run(
    record: Record, adversaries: AdversarySet, config: TrainConfig, splits: SplitHashes, start: StartingPoint
) -> bool:
    spec, names = record.config["adversary"], [name for name, _ in adversaries.members]
    if record.finished and [name for name, _ in split_spec(spec)] == names and spec != config.adversary:
        with suppress(AdvcorefError):  # the adversary may have gained a setting, or lost one
            spec = parse_adversary(spec).spec
    return (
        _settings({**record.config, "adversary": spec}) == _settings(stored_form(config))
        and split_hashes(record) == splits
        and all(record.setup.get(name) == value for name, value in start.recorded.items())
        and not any(
            file.stat().st_mtime > datetime.fromisoformat(record.started).timestamp()
            for file in _unrecorded_files(record, adversaries, config)
        )
    )


def _unrecorded_files(record: Record, adversaries: AdversarySet, config: TrainConfig) -> Iterable[Path]:
    """The user's files that the run loaded, and of which its record has no hash that we can check."""
    plugins: list[type] = [find_network(config.model.network)]
    if record.adversary["source_hash"] != adversaries.source_hash:  # that mixes plugins' files with ours
        plugins += (type(member) for _, member in adversaries.members)
    for kind in _users_classes(plugins):
        yield Path(getattr(inspect.getmodule(kind), "__file__", None) or "")  # a notebook has only its folder
    if config.init_from or not record.setup.get("frozen_encoder_hash"):
        weights = find_folder(config.init_from or config.model.encoder)
        yield from (file for ending in ("safetensors", "bin") for file in weights.glob(f"*.{ending}"))


def _users_classes(plugins: Iterable[type]) -> list[type]:
    """Those of the classes and their bases that come from outside advcoref."""
    kinds = (kind for plugin in plugins for kind in plugin.__mro__)
    contracts = Adversary | Perturbation | Network
    return [
        kind
        for kind in kinds
        if issubclass(kind, contracts) and kind.__module__.split(".")[0] not in OUR_PACKAGES
    ]


def _runs_of_other_releases(folders: Iterable[Path]) -> Mapping[Path, Record]:
    """Finished runs come first, and then the latest."""
    records, release = {}, version("advcoref")
    for path in (file.parent for folder in folders for file in folder.glob("[!.]*/run.json")):
        with suppress(AdvcorefError):  # it may have nothing to do with this ablation
            if (record := Run(path).read_record()).versions["advcoref"] != release:
                records[path] = record
    return dict(
        sorted(records.items(), key=lambda run: (bool(run[1].finished), run[1].started), reverse=True)
    )


def _releases(records: Iterable[Record]) -> str:
    return "advcoref " + " or ".join(sorted({record.versions["advcoref"] for record in records}))
