"""The arms side by side, with `ablate`'s statistics, from the per-document counts in the records."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from design import ARMS, BASELINE, REFERENCE, SEEDS, TEST_SETS, Records, name_of, winner

from advcoref.errors import AdvcorefError
from advcoref.evaluation import Result
from advcoref.evaluation.catalogue import find_task
from advcoref.experiments.summary import Summary, compare_arms, describe
from advcoref.scoring.effects import Effect, measure_effects
from advcoref.scoring.ratios import Floats

TITLES = {"original": "Original", "no_leakage": "No Leakage", "gap": "GAP", "gap_renamed": "Renamed GAP"}
RENAMED = {"original": "no_leakage", "gap": "gap_renamed"}

Arms = Mapping[str, Mapping[int, Mapping[str, Any]]]  # records, by arm and seed


def finished_arms(records: Records) -> Arms:
    """The runs that have met every test set. They must differ in their adversary and seed alone."""
    arms: dict[str, dict[int, Mapping[str, Any]]] = {}
    for arm in filter(None, (*ARMS, winner(records))):
        for seed in SEEDS:
            if (record := records.get(name_of(arm, seed))) and TEST_SETS.keys() <= record["results"].keys():
                arms.setdefault(arm, {})[seed] = record
    runs = [record for own in arms.values() for record in own.values()]
    if odd := [record["command"] for record in runs if _conditions(record) != _conditions(runs[0])]:
        raise AdvcorefError(f"These had other settings or data than `{runs[0]['command']}`: {odd}.")
    return arms


def summarise(arms: Arms) -> Summary:
    """As much of an ablation's summary as its tables need."""
    first = {key: _first(arms, key) for key in TEST_SETS}
    figures = {
        key: compare_arms(first[key].task, {arm: _counts(arms, arm, key) for arm in arms}, BASELINE)
        for key in TEST_SETS
    }
    return {
        "corpus": first["original"].corpus,
        "baseline": BASELINE,
        "test_sets": {key: describe(title, first[key]) for key, title in TITLES.items()},
        "arms": [{"name": arm, "figures": {key: figures[key][arm] for key in TEST_SETS}} for arm in arms],
        "sweep": [],
    }


def renaming_cost(arms: Arms, arm: str, key: str) -> Effect:
    """The renamed copy of a test set minus the set itself."""
    before, after = (np.stack(list(_counts(arms, arm, own).values())) for own in (key, RENAMED[key]))
    task = _first(arms, key).task
    repeated = np.tile(before, after.shape[-1] // before.shape[-1])
    return measure_effects(repeated, after, task.mean_figures)[task.main_figure]


def extra_gain(arms: Arms, key: str) -> Effect | None:
    """What the paper's adversary gains on the renamed copy, minus what it gains on the set itself."""
    task = _first(arms, key).task

    def change(totals: Floats) -> dict[str, Floats]:
        before, after = (task.mean_figures(own) for own in np.split(totals, [task.width], axis=-1))
        return {name: after[name] - before[name] for name in before}

    pair = _paired(arms, BASELINE, REFERENCE, key, RENAMED[key])
    return measure_effects(*pair, change)[task.main_figure] if pair else None


def difference(arms: Arms, first: str, second: str, key: str) -> Effect | None:
    """The second arm minus the first."""
    task, pair = _first(arms, key).task, _paired(arms, first, second, key)
    return measure_effects(*pair, task.mean_figures)[task.main_figure] if pair else None


def _paired(arms: Arms, first: str, second: str, *keys: str) -> tuple[Floats, Floats] | None:
    """Each arm's counts on the seeds that both have, with those of several test sets side by side."""
    seeds = [seed for seed in arms.get(first, ()) if seed in arms.get(second, ())]

    def side(arm: str) -> Floats:
        return np.stack([np.hstack([_counts(arms, arm, key)[seed] for key in keys]) for seed in seeds])

    return (side(first), side(second)) if seeds else None


def _counts(arms: Arms, arm: str, key: str) -> dict[int, Floats]:
    return {seed: _result(record, key).counts for seed, record in arms[arm].items()}


def _first(arms: Arms, key: str) -> Result:
    return _result(next(iter(arms[BASELINE].values())), key)


def _result(record: Mapping[str, Any], key: str) -> Result:
    return Result.from_json(record["results"][key], find_task(record["results"][key]["kind"]))


def _conditions(record: Mapping[str, Any]) -> list[Any]:
    return [record["settings"], record["splits"], [_result(record, key).key for key in TEST_SETS]]
