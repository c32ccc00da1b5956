"""The run folder: what was trained, how it went and what it scored. Nothing here imports torch."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from .errors import AdvcorefError, DataError
from .files import PARTIAL, read_versioned, write_json

FORMAT_VERSION = 1
LONGEST_NAME = 60  # characters of a folder's or a file's name before its hash
RUNS_FOLDER = Path("runs")
READY_FOLDER = Path(__file__).parents[1] / "ready"  # finished runs that ship in the package


@dataclass
class Record:
    """The contents of `run.json`."""

    config: dict[str, Any]  # every setting, shaped like the TOML file of `train --config`
    data: dict[str, Any]  # the corpus: its name, and a hash and size for each split
    adversary: dict[str, Any]  # its full spec, its settings and a hash of its source
    versions: dict[str, str]
    started: str
    finished: str | None = None
    setup: dict[str, Any] = field(default_factory=dict)  # hashes of frozen weights, processes, the machine
    caveats: list[str] = field(default_factory=list)  # what a reader of its figures must know
    summary: dict[str, Any] = field(default_factory=dict)  # best step, time taken and the like

    @property
    def corpora(self) -> list[dict[str, Any]]:
        """The name, licence and credit of each member of its mixture, or else of its one corpus."""
        return self.data.get("parts") or [{name: self.data[name] for name in ("name", "licence", "credit")}]

    @property
    def members(self) -> list["Record"]:
        """The records of an ensemble's runs. Any other run has none."""
        return [Record(**member) for member in self.setup.get("members", ())]


@dataclass(frozen=True)
class Run:
    path: Path

    @property
    def exists(self) -> bool:
        return (self.path / "run.json").is_file()

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoint.safetensors"

    @property
    def fingerprints(self) -> Path:
        return self.path / "fingerprints.json"

    def read_record(self) -> Record:
        if not self.exists:
            raise AdvcorefError(f"{self.path} is not a run folder: it has no run.json.")
        return read_record(self.path / "run.json")

    def write_record(self, record: Record) -> None:
        _write(self.path / "run.json", asdict(record))

    def read_history(self) -> list[dict[str, Any]]:
        """One row for each evaluation on dev."""
        path = self.path / "history.json"
        return list(_read(path)["rows"]) if path.is_file() else []

    def write_history(self, rows: list[dict[str, Any]]) -> None:
        _write(self.path / "history.json", {"rows": rows})

    def read_results(self) -> dict[str, dict[str, Any]]:
        """Every result's JSON, by name. `evaluation.store` types them, and checks each kind's version."""
        paths = sorted(self.path.glob("results/*.json"))
        return {path.stem: read_versioned(path, newest=sys.maxsize) for path in paths}

    def result_path(self, name: str) -> Path:
        return self.path / "results" / f"{slug(name)}.json"

    def write_result(self, name: str, result: dict[str, Any]) -> None:
        _write(self.result_path(name), result)

    def check_free(self) -> None:
        """Refuse a folder that holds anything, so that nothing is overwritten."""
        if self.exists:
            raise AdvcorefError(f"{self.path} holds a run. Choose another --out, or go on with --resume.")
        names = (path.name for path in self.path.glob("*"))
        if self.path.is_file() or any(name != ".lock" and not name.endswith(PARTIAL) for name in names):
            raise AdvcorefError(f"{self.path} exists already. Choose another --out.")

    def remove_partial_files(self) -> None:
        """Clear what a killed process was writing. Hold the lock first."""
        for path in self.path.glob(f".*{PARTIAL}"):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder for one process. The system frees the lock however that process ends."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / ".lock", timeout=0).acquire()
        except Timeout:
            raise AdvcorefError(f"Another process is using {self.path}. Choose another --out.") from None
        except OSError as error:
            raise AdvcorefError(f"Could not write to {self.path}: {error.strerror}.") from error
        with lock:
            yield


def read_record(path: Path) -> Record:
    """Read a `run.json`, or the `training.json` of a published model."""
    try:
        return Record(**_read(path))
    except TypeError as error:
        raise DataError(f"is damaged, or is no record of a run ({error}).", path) from error


def ready_names() -> list[str]:
    return sorted(path.parent.name for path in READY_FOLDER.glob("*/run.json"))


def find_folder(name: str | os.PathLike[str]) -> Path:
    """The path itself, or else the ready model of that name. A local folder wins."""
    path = Path(name).expanduser()
    return READY_FOLDER / name if os.fspath(name) in ready_names() and not path.is_dir() else path


def latest_run(folder: Path = RUNS_FOLDER, *, finished: bool = True) -> Run:
    """The last run directly under `folder` to finish, or to start and not finish. Ablations' lie deeper."""
    records = {path.parent: Run(path.parent).read_record() for path in folder.glob("*/run.json")}
    times = {path: r.finished or r.started for path, r in records.items() if bool(r.finished) == finished}
    if not times:
        state = "finished" if finished else "unfinished"
        raise AdvcorefError(f"No {state} run under {folder}{os.sep}. Name one, or start one: advcoref train")
    return Run(max(times, key=times.__getitem__))


def new_run(name: str, folder: Path = RUNS_FOLDER) -> Run:
    """`folder/name`, or the first of `name-2`, `name-3` and so on that does not exist."""
    paths = (folder / (slug(name) if number == 1 else f"{slug(name)}-{number}") for number in count(1))
    return Run(next(path for path in paths if not path.exists()))


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def slug(text: str) -> str:
    """`text` as a file or repository name."""
    return re.sub(r"[^A-Za-z0-9_.]+", "-", text).strip("-.")


def _read(path: Path) -> dict[str, Any]:
    stored = read_versioned(path, FORMAT_VERSION)
    del stored["format_version"]
    return stored


def _write(path: Path, value: dict[str, Any]) -> None:
    write_json(path, {"format_version": FORMAT_VERSION, **value})
