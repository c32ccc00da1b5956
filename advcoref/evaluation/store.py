"""The results that a run folder keeps."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..core.errors import AdvcorefError, DataError
from ..core.files import json_hash
from ..core.runs import LONGEST_NAME, Run, slug
from .catalogue import find_task
from .result import Result, ResultKey

log = logging.getLogger(__name__)

ATTACK = "attack"  # the kind of a stored curve, which is no Result
SCORECARD = "scorecard"


def read_results(run: Run) -> dict[str, Result]:
    """The run's evaluations, by the names that they are stored under."""
    results = {}
    for name, stored in run.read_results().items():
        try:
            if task := find_task(stored.get("kind")):
                results[name] = Result.from_json(stored, task)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise DataError(f"the result {name} is damaged ({error!r}). Evaluate again.", run.path) from error
    return results


def read_attacks(run: Run) -> dict[str, dict[str, Any]]:
    return {name: stored for name, stored in run.read_results().items() if stored.get("kind") == ATTACK}


def attack_name(attack: Mapping[str, Any]) -> str:
    """Only a curve of the same adversary on the same data is ever replaced."""
    identity = json_hash([attack["adversary"], attack["data_hash"]])[:8]
    return slug(
        f"attack-{attack['corpus']}-{attack['split']}-{attack['adversary'][:LONGEST_NAME]}-{identity}"
    )


def read_scorecards(run: Run) -> dict[str, dict[str, Any]]:
    return {name: stored for name, stored in run.read_results().items() if stored.get("kind") == SCORECARD}


def find_result(results: Mapping[str, Result], key: ResultKey) -> Result | None:
    return next((result for result in results.values() if result.key == key), None)


def store_result(run: Run, result: Result) -> str | None:
    """The name it is stored under, or None if there is no run folder to write to."""
    if not run.exists:
        return None
    name = result.name
    with suppress(AdvcorefError):  # evaluating again repairs a damaged result
        if run.read_results().get(name, {}).get("data_hash", result.data_hash) != result.data_hash:
            name += f"-{result.data_hash[:8]}"  # other data has that name
    try:
        run.write_result(name, result.to_json())
    except AdvcorefError as error:
        log.info("The result is not stored. %s", error)
        return None
    return name
