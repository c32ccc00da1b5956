"""An ablation's figures, as `ablation.json` holds them: no text of the corpus, and no local paths."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np

from ..files import read_versioned
from ..scoring.headline import headline, read_counts
from ..scoring.ratios import Floats
from .plan import Job, Plan
from .suite import Suite, Trial
from .uncertainty import LEVEL, Effect, holm, measure_effects

FORMAT_VERSION = 1
FILE = "ablation.json"

Summary = Mapping[str, Any]


@dataclass(frozen=True)
class Scored:
    job: Job
    dev_f1: float
    results: Mapping[str, Mapping[str, Any]]  # by test set


def read_summary(folder: Path) -> Summary:
    return read_versioned(folder / FILE, FORMAT_VERSION)


def summarise(
    plan: Plan,
    suite: Suite,
    arms: Mapping[str, Sequence[Scored]],
    sweep: Sequence[Mapping[str, Any]],
    failed: Sequence[Job],
) -> Summary:
    """`arms` holds the scored runs of each chosen candidate. One with no runs is left out."""
    arms = {name: runs for name, runs in arms.items() if runs}
    baseline = plan.arms[0][0].name
    figures = {trial.key: _figures(trial, arms, baseline) for trial in suite.trials}
    return {
        "format_version": FORMAT_VERSION,
        "advcoref": version("advcoref"),
        "corpus": plan.corpus.name,
        "settings": dict(plan.settings),
        "seeds": list(plan.seeds),
        "baseline": baseline,
        "test_sets": {trial.key: _describe(trial) for trial in suite.trials},
        "left_out": list(suite.left_out),
        "arms": [
            {
                "name": name,
                "seeds": [run.job.config.seed for run in runs],
                "runs": [run.job.run.path.name for run in runs],
                "dev_f1": spread([run.dev_f1 for run in runs]),
                "figures": {key: by_arm[name] for key, by_arm in figures.items()},
                "genres": genre_scores([run.results for run in runs]),
            }
            for name, runs in arms.items()
        ],
        "sweep": list(sweep),
        "failed": [{"name": job.name, "seed": job.config.seed} for job in failed],
        "caveats": list(plan.caveats),
    }


def spread(values: Sequence[float]) -> dict[str, Any]:
    return {"mean": fmean(values), "std": stdev(values) if len(values) > 1 else None, "by_seed": list(values)}


def genre_scores(runs: Sequence[Mapping[str, Mapping[str, Any]]]) -> dict[str, dict[str, float]]:
    """Each genre's mean CoNLL F1 on the corpus's own test set."""
    scores = [results["original"]["scores"].get("genres", {}) for results in runs]
    return {
        genre: {"documents": first["documents"], "conll_f1": fmean(own[genre]["conll_f1"] for own in scores)}
        for genre, first in scores[0].items()
    }


def _describe(trial: Trial) -> dict[str, Any]:
    blank = trial.blank
    floor = {"always_true": blank.scores["always_true"]} if blank.kind == "gap" else {}
    return {
        "title": trial.title,
        **{name: getattr(blank, name) for name in ("corpus", "split", "kind", "data_hash")},
        "size": len(blank.tallies[0].counts),
        "renamings": len(blank.tallies) if blank.variant else 0,
        **floor,
    }


def _figures(trial: Trial, arms: Mapping[str, Sequence[Scored]], baseline: str) -> dict[str, dict[str, Any]]:
    kind = trial.blank.kind
    counts = {
        name: {run.job.config.seed: read_counts(kind, run.results[trial.key]["counts"]) for run in runs}
        for name, runs in arms.items()
    }
    return compare_arms(kind, counts, baseline)


def compare_arms(
    kind: str, counts: Mapping[str, Mapping[int, Floats]], baseline: str
) -> dict[str, dict[str, Any]]:
    """From one test set's counts, by arm and seed, to its figures, by arm and figure."""
    figures = partial(headline, kind)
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
