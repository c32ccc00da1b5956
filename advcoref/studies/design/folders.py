"""Where an ablation and its runs live. A folder's name ends in a hash of everything that shapes its runs.

The hash includes advcoref's version and source files, so an upgrade changes it. A run of another release is
recognised by computing its hash again, with the version and the source hash that the run recorded.
"""

import hashlib
import inspect
import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from ...adversarial.contract import Adversary
from ...adversarial.sets import AdversarySet
from ...core.errors import AdvcorefError
from ...core.files import file_hash, json_hash
from ...core.runs import RUNS_FOLDER, Record, Run, slug
from ...data.corpus import Corpus
from ...model.coref import CorefModel
from ...model.feature_cache import FeatureCache
from ...perturbations.contract import Perturbation
from ...training.config import TrainConfig, stored_form
from .arms import ArmSetting

log = logging.getLogger(__name__)

MARKER = ".ablation"  # marks an ablation's folder before it has an ablation.json
HASH_LENGTH = 8
OUR_PACKAGES = ("advcoref", "advcoref_adversaries")


class Folders:
    """Names an ablation's folder, `home`, and the folders of its runs.

    Args:
        base: the baseline's config.
        model: the one that the baseline starts from.
        data: hashes of the corpus's documents.
        out: the folder that the user chose, if any.
        shards: the folders that runs will be merged from.
    """

    def __init__(
        self,
        base: TrainConfig,
        model: CorefModel,
        corpus: Corpus,
        data: object,
        out: Path | None,
        shards: Sequence[Path],
    ):
        schedule = stored_form(base)["schedule"]
        self.settings = {"preset": base.preset, "model": model.config.settings, "schedule": schedule}
        self._base, self._data, self._weights = base, [data, corpus.singletons], _starting_point(model, base)
        name = slug(f"ablation-{base.preset}-{corpus.name}")
        homes = [out] if out else RUNS_FOLDER.glob(f"{name}-{'?' * HASH_LENGTH}")
        self._others = _runs_of_other_releases([*homes, *shards])
        self.home = out or self._default_home(name)
        self._places = [self.home, *shards]
        _check_folder(self.home)

    def run(self, name: str, setting: ArmSetting) -> Run:
        """The folder that this release gives the run, unless only another release has begun it."""
        name, source_hash = slug(name), setting.adversaries.source_hash
        usual = Run(self.home / self._run_name(name, setting.config, source_hash))
        if usual.exists:
            return usual
        for path, record in self._others.items():
            if path.parent in self._places and path.name.startswith(name):
                recorded = record.adversary["source_hash"]
                is_unchanged = recorded == source_hash or not _plugin_edited(setting.adversaries, record)
                if is_unchanged and path.name == self._run_name(name, setting.config, recorded, record):
                    return Run(self.home / path.name)
        return usual

    def note_releases(self, runs: Sequence[Run]) -> list[str]:
        """Give notice of what becomes of other releases' runs. Returns a caveat if any of them is used."""
        names, caveats = {run.path.name for run in runs}, []
        if used := {path.name: record for path, record in self._others.items() if path.name in names}:
            caveats.append(f"{len(used)} of the {len(runs)} runs began under {_releases(used.values())}.")
            log.warning("%s They are reused. To train them anew, give another --out.", caveats[0])
        unused = {
            path: record
            for path, record in self._others.items()
            if path.name not in names and (path.parent in self._places or not self.home.exists())
        }
        if unused and not all(run.exists or run.path.name in used for run in runs):
            folders = ", ".join(sorted({str(path.parent) for path in unused}))
            log.warning(
                f"{len(unused)} run(s) of {_releases(unused.values())} in {folders} are kept but not used, "
                "since their arms, settings or data differ, or a plugin's file is newer than they are."
            )
        return caveats

    def _default_home(self, name: str) -> Path:
        def home(record: Record | None) -> Path:
            return RUNS_FOLDER / f"{name}-{self._shared_hash(record)[:HASH_LENGTH]}"

        begun = (path.parent for path, record in self._others.items() if path.parent == home(record))
        return home(None) if home(None).exists() else next(begun, home(None))

    def _run_name(
        self, name: str, config: TrainConfig, source_hash: str, record: Record | None = None
    ) -> str:
        base = self._base  # a run resumes only under the paths that it began with, as they were written
        paths = [base.model.encoder, base.word_vectors, base.init_from, base.split_seed]
        identity = json_hash([self._shared_hash(record), config.adversary, config.alpha, source_hash, paths])
        return f"{name}-{identity[:HASH_LENGTH]}"

    def _shared_hash(self, record: Record | None) -> str:
        """The hash of what all arms share, as this release computes it, or as `record`'s did."""
        settings: dict[str, Any] = dict(self.settings)
        if record:
            asked, defaults = stored_form(self._base), stored_form(TrainConfig())
            for table in ("model", "schedule"):
                # A setting that the release lacked behaved as its default does now.
                settings[table] = {
                    name: value
                    for name, value in settings[table].items()
                    if name in record.config[table] or asked[table][name] != defaults[table][name]
                }
        release = record.versions["advcoref"] if record else version("advcoref")
        return json_hash([settings, *self._data, release, self._weights])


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


def _plugin_edited(adversaries: AdversarySet, record: Record) -> bool:
    """Whether a file from outside advcoref is newer than the run. Its source hash mixes those with ours."""
    kinds = (kind for _, member in adversaries.members for kind in type(member).__mro__)
    return any(
        Path(inspect.getfile(kind)).stat().st_mtime > datetime.fromisoformat(record.started).timestamp()
        for kind in kinds
        if issubclass(kind, Adversary | Perturbation)
        and kind.__module__.partition(".")[0] not in OUR_PACKAGES
    )


def _releases(records: Iterable[Record]) -> str:
    return "advcoref " + " or ".join(sorted({record.versions["advcoref"] for record in records}))


def _starting_point(model: CorefModel, config: TrainConfig) -> list[str]:
    """Hashes of whatever weights are loaded: a name or a folder may hold something else tomorrow."""
    found = [file_hash(Path(config.word_vectors))] if config.word_vectors else []
    if model.words.transformer:
        found.append((model.feature_cache or FeatureCache(model.words.transformer)).revision)
    if config.init_from:
        for weight in model.state_dict().values():
            found.append(hashlib.sha256(weight.flatten().view(torch.uint8).numpy()).hexdigest())
    return found


def _check_folder(folder: Path) -> None:
    held = {path.name for path in folder.glob("*")} - {".lock"}
    if folder.is_file() or (held and held.isdisjoint([MARKER, "ablation.json"])):
        raise AdvcorefError(
            f"{folder} exists already, and is not an ablation's folder. Choose another --out."
        )
