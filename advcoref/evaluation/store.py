"""The one store of results: evaluations, attack curves, scorecards and ablation summaries.

Each is a typed value with a versioned JSON form. `read_file` and `write_file` keep one in a file of its own.
`read_results` and `store_result` keep any number in a run's `results` folder.
"""

import logging
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ..core.errors import AdvcorefError, DataError
from ..core.files import check_version, read_versioned, write_json
from ..core.runs import Run
from ..data.folds import split_off_fold
from .result import ResultKey

log = logging.getLogger(__name__)


class Typed(BaseModel):
    """A result or a part of one, checked as it is read.

    Give a default to each field that an earlier format lacks. `to_json` writes only the fields that were
    read or given, and those that the class does not name, so an old file is written back unchanged.
    """

    model_config = ConfigDict(extra="allow", defer_build=True)

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls.model_validate(stored)


class Storable(Protocol):
    """What a file can hold. A subclass of `Typed` only has to add FORMAT_VERSION."""

    FORMAT_VERSION: ClassVar[int]  # the version that is written, and the newest that can be read

    def to_json(self) -> dict[str, Any]: ...

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """`stored` is the file's whole object, with its `format_version`."""


class RunResult(Storable, Protocol):
    """What a run folder can hold."""

    @property
    def key(self) -> ResultKey: ...

    @property
    def name(self) -> str:
        """Its file's name, without the ending."""

    @classmethod
    def reads(cls, kind: object) -> bool:
        """Whether a file with this `kind` holds one."""


S = TypeVar("S", bound=Storable)
R = TypeVar("R", bound=RunResult)


def read_file(path: Path, result_type: type[S]) -> S:
    """Raises a DataError that names the file if it is missing, damaged or from a later release."""
    return _parse(read_versioned(path, result_type.FORMAT_VERSION), result_type, path)


def write_file(path: Path, result: Storable) -> None:
    write_json(path, _versioned(result))


def read_results(run: Run, result_type: type[R]) -> dict[str, R]:
    """The run's results of one type, by the names that they are stored under."""
    return {
        name: _parse(stored, result_type, run.result_path(name))
        for name, stored in sound_results(run).items()
        if result_type.reads(stored.get("kind"))
    }


def sound_results(run: Run) -> dict[str, dict[str, Any]]:
    """Each result's JSON, less those for which an earlier release split the run's changed data anew."""
    results = run.read_results()
    if run.fingerprints.is_file() or not run.exists:
        return results
    data = run.read_record().data
    for name in [name for name, stored in results.items() if _is_split_anew(stored, data)]:
        _warn_once(
            f"{run.result_path(name)} is left out. It was scored after {data['name']} had changed and was "
            "split anew, so it may count training documents."
        )
        del results[name]
    return results


def _is_split_anew(result: Mapping[str, Any], data: Mapping[str, Any]) -> bool:
    corpus, split = data.get("parts", [data])[0], data.get("splits", {}).get(result.get("split"))
    if not split or corpus["credit"] or result.get("corpus") != corpus["name"] or result["split"] == "train":
        return False
    # Only a fold, or dev and test of one size, can have come from a seeded split.
    sizes = {data["splits"].get(name, {}).get("documents") for name in ("dev", "test")}
    is_seeded = len(sizes) == 1 or split_off_fold(corpus["name"])[1]
    if not is_seeded or "sample_words" in result.get("settings", ()):
        return False
    if variant := result.get("variant"):  # changed text has a hash of its own
        return bool(variant == "no-leakage" and result["scores"]["documents"] != split["documents"])
    return bool(result.get("data_hash") != split["hash"])


_warn_once = cache(log.warning)


def find_result(results: Mapping[str, R], key: ResultKey) -> R | None:
    return next((result for result in results.values() if result.key == key), None)


def store_result(run: Run, result: RunResult) -> str | None:
    """Returns the name that it is stored under, or None if there is no run folder to write to."""
    if not run.exists:
        return None
    name, data_hash = result.name, result.key.data_hash
    with suppress(AdvcorefError):  # measuring again repairs a damaged result
        if run.read_results().get(name, {}).get("data_hash", data_hash) != data_hash:
            name += f"-{data_hash[:8]}"  # a result on other data has that name
    try:
        run.write_result(name, _versioned(result))
    except AdvcorefError as error:
        log.info("The result is not stored. %s", error)
        return None
    return name


def _versioned(result: Storable) -> dict[str, Any]:
    return {"format_version": result.FORMAT_VERSION, **result.to_json()}


def _parse(stored: Mapping[str, Any], result_type: type[S], path: Path) -> S:
    check_version(stored["format_version"], result_type.FORMAT_VERSION, path)
    try:
        return result_type.from_json(stored)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = repr(error)
    raise DataError(f"is damaged ({cause}). Measure it again.", path)
