"""An ablation's figures, as `ablation.json` holds them: no text of the corpus, and no local paths."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np

from ..evaluation import Result
from ..evaluation.suite import Suite
from ..evaluation.task import Task
from ..files import read_versioned
from ..scoring.effects import LEVEL, Effect, holm, measure_effects
from ..scoring.ratios import Floats
from .plan import AblationPlan, Job

FORMAT_VERSION = 1
FILE = "ablation.json"

Summary = Mapping[str, Any]


@dataclass(frozen=True)
class ScoredRun:
    job: Job
    dev_f1: float
    results: Mapping[str, Result]  # by test set


def read_summary(folder: Path) -> Summary:
    return read_versioned(folder / FILE, FORMAT_VERSION)


def summarise(
    plan: AblationPlan,
    suite: Suite,
    arms: Mapping[str, Sequence[ScoredRun]],
    sweep: Sequence[Mapping[str, Any]],
    failed: Sequence[Job],
) -> Summary:
    """`arms` holds the scored runs of each chosen candidate. One with no runs is left out."""
    arms = {name: runs for name, runs in arms.items() if runs}
    baseline = plan.arms[0][0].name
    first, figures = next(iter(arms.values()))[0].results, {}
    for key, result in first.items():
        counts = {
            name: {run.job.config.seed: run.results[key].counts for run in runs}
            for name, runs in arms.items()
        }
        figures[key] = compare_arms(result.task, counts, baseline)
    return {
        "format_version": FORMAT_VERSION,
        "advcoref": version("advcoref"),
        "corpus": plan.corpus.name,
        "settings": dict(plan.settings),
        "seeds": list(plan.seeds),
        "baseline": baseline,
        "test_sets": {own.key: describe(own.title, first[own.key]) for own in suite.benchmarks},
        "left_out": list(suite.left_out),
        "arms": [
            {
                "name": name,
                "seeds": [run.job.config.seed for run in runs],
                "runs": [run.job.run.path.name for run in runs],
                "dev_f1": spread([run.dev_f1 for run in runs]),
                "figures": {key: by_arm[name] for key, by_arm in figures.items()},
                "genres": genre_scores([next(iter(run.results.values())) for run in runs]),
            }
            for name, runs in arms.items()
        ],
        "sweep": list(sweep),
        "failed": [{"name": job.name, "seed": job.config.seed} for job in failed],
        "caveats": list(plan.caveats),
    }


def comparisons(summary: Summary) -> Iterator[tuple[str, str, Mapping[str, Any]]]:
    """A test set's title, an arm's name, and how its main figure there compares with the baseline's."""
    for key, test_set in summary["test_sets"].items():
        for arm in summary["arms"]:
            if versus := next(iter(arm["figures"][key].values())).get("versus_baseline"):
                yield test_set["title"], arm["name"], versus


def spread(values: Sequence[float]) -> dict[str, Any]:
    return {"mean": fmean(values), "std": stdev(values) if len(values) > 1 else None, "by_seed": list(values)}


def genre_scores(results: Sequence[Result]) -> dict[str, dict[str, float]]:
    """Each genre's mean CoNLL F1 over several runs' results on one test set."""
    scores = [result.scores.get("genres", {}) for result in results]
    return {
        genre: {"documents": first["documents"], "conll_f1": fmean(own[genre]["conll_f1"] for own in scores)}
        for genre, first in scores[0].items()
    }


def describe(title: str, result: Result) -> dict[str, Any]:
    return {
        "title": title,
        **{name: getattr(result, name) for name in ("corpus", "split", "kind", "data_hash")},
        "size": len(result.counts),
        "renamings": len(result.tallies) if result.variant else 0,
        **{name: value for name, value in result.details.items() if name.startswith("changed_")},
        **result.task.floor(result.scores),
    }


def compare_arms(
    task: Task, counts: Mapping[str, Mapping[int, Floats]], baseline: str
) -> dict[str, dict[str, Any]]:
    """From one test set's counts, by arm and seed, to its figures, by arm and figure."""
    figures = task.mean_figures
    found, effects, theirs = {}, {}, counts.get(baseline, {})
    for name, ours in counts.items():
        by_seed = figures(np.sum(list(ours.values()), axis=1))
        found[name] = {figure: spread(values.tolist()) for figure, values in by_seed.items()}
        if name != baseline and (paired := [seed for seed in ours if seed in theirs]):
            a, b = (np.stack([side[seed] for seed in paired]) for side in (theirs, ours))
            effects[name] = measure_effects(a, b, figures)
    for figure in next(iter(effects.values()), {}):
        corrected = holm([own[figure].p for own in effects.values()])
        for (name, own), p_holm in zip(effects.items(), corrected, strict=True):
            found[name][figure]["versus_baseline"] = _comparison(own[figure], p_holm, len(effects))
    return found


def _comparison(effect: Effect, p_holm: float, arms: int) -> dict[str, Any]:
    difference, margin = effect.difference, effect.margin()
    verdict = "noise" if p_holm >= LEVEL else "better" if difference > 0 else "worse"
    return {
        "difference": difference,
        "interval": [difference - margin, difference + margin],
        "covers": effect.covers,
        "p": effect.p,
        "p_holm": p_holm,
        "needed": effect.margin(LEVEL / arms),  # enough whatever the other arms' p-values are
        "verdict": verdict if len(effect.covers) == 2 else "undecided",
    }
