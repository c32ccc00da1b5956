"""Where an ablation and its runs live. A folder's name ends in a hash of what shapes its runs."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from ...core.errors import AdvcorefError
from ...core.files import json_hash
from ...core.runs import LONGEST_NAME, RUNS_FOLDER, Record, Run, slug
from ...data.corpus import Corpus, fingerprint
from ...training.config import TrainConfig, stored_form
from .identity import RunIdentity, SplitHashes, shared_settings, split_hashes

log = logging.getLogger(__name__)

MARKER = ".ablation"  # marks an ablation's folder before it has an ablation.json
HASH_LENGTH = 8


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
        name, shared = slug(f"ablation-{base.preset}-{corpus.name}"), shared_settings(stored_form(base))
        homes = [out] if out else list(RUNS_FOLDER.glob(f"{name}-{'?' * HASH_LENGTH}"))
        self._others, self._singletons = _runs_of_other_releases([*homes, *shards]), corpus.singletons
        usual = RUNS_FOLDER / f"{name}-{json_hash([shared, fingerprint(corpus.pooled())])[:HASH_LENGTH]}"
        begun = (
            path.parent
            for path, record in self._others.items()
            if path.parent in homes
            and shared_settings(record.config) == shared
            and split_hashes(record) in splits
        )
        self.home = out or (usual if usual.exists() else next(begun, usual))
        searched = [*reversed(shards), self.home]
        self._names = {run.name[-HASH_LENGTH:]: run.name for run in _runs_in(searched)}
        self._usable = {path: record for path, record in self._others.items() if path.parent in searched}
        held = {path.name for path in self.home.glob("*")} - {".lock"}
        if self.home.is_file() or (held and held.isdisjoint([MARKER, "ablation.json"])):
            raise AdvcorefError(
                f"{self.home} exists already, and is not an ablation's folder. Choose another --out."
            )

    def run(self, identity: RunIdentity, label: str, suffix: str) -> Run:
        """The folder in which that run was begun, under any label or release, or else a new one."""
        ending = identity.hash(self._singletons)[:HASH_LENGTH]
        begun = (path.name for path, record in self._usable.items() if identity.matches(record))
        new = f"{slug(label)[:LONGEST_NAME]}-{suffix}-{ending}"
        return Run(self.home / (self._names.get(ending) or next(begun, new)))

    def note_releases(self, runs: Sequence[Run]) -> list[str]:
        """Give notice of what becomes of other releases' runs. Returns a caveat if any of them is used."""
        names, caveats = {run.path.name for run in runs}, []
        if used := {path.name: record for path, record in self._usable.items() if path.name in names}:
            caveats.append(f"{len(used)} of the {len(runs)} runs began under {_releases(used.values())}.")
            log.warning("%s They are reused. To train them anew, give another --out.", caveats[0])
        nearby = self._usable if self.home.exists() else self._others
        unused = {path: record for path, record in nearby.items() if path.name not in used}
        if unused and not all(run.exists or run.path.name in used for run in runs):
            folders = ", ".join(sorted({str(path.parent) for path in unused}))
            log.warning(
                f"{len(unused)} run(s) of {_releases(unused.values())} in {folders} are kept but not used, "
                "since their arms, settings or data differ, or a file that they load is newer than they are."
            )
        return caveats


def _runs_in(folders: Iterable[Path]) -> list[Path]:
    return [file.parent for folder in folders for file in folder.glob("[!.]*/run.json")]


def _runs_of_other_releases(folders: Iterable[Path]) -> Mapping[Path, Record]:
    """Finished runs come first, and then the latest."""
    records, release = {}, version("advcoref")
    for path in _runs_in(folders):
        with suppress(AdvcorefError):  # it may have nothing to do with this ablation
            if (record := Run(path).read_record()).versions["advcoref"] != release:
                records[path] = record
    return dict(
        sorted(records.items(), key=lambda run: (bool(run[1].finished), run[1].started), reverse=True)
    )


def _releases(records: Iterable[Record]) -> str:
    return "advcoref " + " or ".join(sorted({record.versions["advcoref"] for record in records}))
