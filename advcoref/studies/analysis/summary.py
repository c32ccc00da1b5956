"""An ablation's figures, as `ablation.json` holds them: no text of the corpus, and no local paths."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np

from ...core.files import json_hash, read_versioned
from ...evaluation.suite import Suite
from ...evaluation.task import Scores, SuiteEntry
from ...scoring.clusters import Tally
from ..design.plan import AblationPlan, Job
from ..design.study import PlannedContrast
from .comparisons import compare_contrasts, compare_with_baseline
from .evidence import Evidence, ScoredRun, by_seed, gather

FORMAT_VERSION = 2
FILE = "ablation.json"

Summary = Mapping[str, Any]


def read_summary(folder: Path) -> Summary:
    """Version 1 has no margin, folds or contrasts, and its comparisons have no `finding` or `noise`."""
    return read_versioned(folder / FILE, FORMAT_VERSION)


def summarise(
    plan: AblationPlan,
    suite: Suite,
    arms: Mapping[str, Sequence[ScoredRun]],
    *,
    chosen: Sequence[str],
    margin: float,
    contrasts: Sequence[PlannedContrast],
    sweep: Sequence[Mapping[str, Any]],
    failed: Sequence[Job],
) -> Summary:
    """`chosen` names each arm's setting, and `arms` holds their scored runs. One with none is left out."""
    baseline, arms = chosen[0], {name: runs for name, runs in arms.items() if runs}
    evidence = {entry.key: gather(entry, arms, plan.corpus) for entry in suite.benchmarks}
    figures = {key: _figures(own, baseline, margin) for key, own in evidence.items()}
    first_seed = next(iter(by_seed(next(iter(arms.values()))).values()))
    return {
        "format_version": FORMAT_VERSION,
        "advcoref": version("advcoref"),
        "corpus": plan.corpus.name,
        "settings": dict(plan.settings),
        "seeds": list(plan.seeds),
        "folds": plan.folds,
        "margin": margin,
        "baseline": baseline,
        "test_sets": {entry.key: _describe(entry, first_seed, plan) for entry in suite.benchmarks},
        "left_out": list(suite.left_out),
        "arms": [
            {
                "name": name,
                "seeds": list(by_seed(runs)),
                "runs": [run.job.run.path.name for run in runs],
                "dev_f1": spread([fmean(run.dev_f1 for run in own) for own in by_seed(runs).values()]),
                "training_seconds": fmean(run.job.record().summary["training_seconds"] for run in runs),
                "figures": {key: by_arm[name] for key, by_arm in figures.items()},
                "genres": genre_scores([_pooled(own) for own in by_seed(runs).values()]),
            }
            for name, runs in arms.items()
        ],
        "contrasts": compare_contrasts(contrasts, evidence, chosen),
        "sweep": list(sweep),
        "failed": [{"name": job.name, **job.trial.place} for job in failed],
        "caveats": list(plan.caveats),
    }


def comparisons(summary: Summary) -> Iterator[tuple[str, str, Mapping[str, Any]]]:
    """A test set's title, an arm's name, and how its main figure there compares with the baseline's."""
    for key, test_set in summary["test_sets"].items():
        for arm in summary["arms"]:
            if versus := next(iter(arm["figures"][key].values())).get("versus_baseline"):
                yield test_set["title"], arm["name"], versus


def measured_contrasts(summary: Summary) -> list[Mapping[str, Any]]:
    """Those that failed runs have not left without figures."""
    return [own for own in summary.get("contrasts", ()) if "difference" in own]


def spread(values: Sequence[float]) -> dict[str, Any]:
    return {"mean": fmean(values), "std": stdev(values) if len(values) > 1 else None, "by_seed": list(values)}


def genre_scores(scores: Sequence[Scores]) -> dict[str, dict[str, float]]:
    """Each genre's mean CoNLL F1 over several runs' scores on one test set."""
    genres = [own.get("genres", {}) for own in scores]
    return {
        genre: {"documents": first["documents"], "conll_f1": fmean(own[genre]["conll_f1"] for own in genres)}
        for genre, first in genres[0].items()
    }


def _pooled(folds: Sequence[ScoredRun]) -> Scores:
    """The scores of one seed's runs together, on the first test set."""
    tallies = [next(iter(run.results.values())).tallies[0] for run in folds]
    genres = tuple(genre for tally in tallies for genre in tally.genres)
    return Tally(np.concatenate([tally.counts for tally in tallies]), genres).scores()


def _describe(entry: SuiteEntry, folds: Sequence[ScoredRun], plan: AblationPlan) -> dict[str, Any]:
    """`folds` are one seed's runs."""
    results = [run.results[entry.key] for run in (folds[:1] if entry.corpus else folds)]
    first, sizes = results[0], [len(own.counts) for own in results]
    described = {
        "title": entry.title,
        **{name: getattr(first, name) for name in ("corpus", "split", "kind", "data_hash")},
        "size": sum(sizes),
        "renamings": len(first.tallies) if first.variant else 0,
        **{
            name: fmean([own.details[name] for own in results], sizes)
            for name in first.details
            if name.startswith("changed_")
        },
        **first.task.floor(first.scores),
    }
    if len(results) > 1:
        data_hash = json_hash([own.data_hash for own in results])
        described |= {
            "corpus": plan.corpus.name,
            "split": "all",
            "data_hash": data_hash,
            "folds": len(results),
        }
    return described


def _figures(evidence: Evidence, baseline: str, margin: float) -> dict[str, dict[str, Any]]:
    """One test set's, by arm and figure."""
    found = {
        name: {figure: spread(values.tolist()) for figure, values in evidence.by_seed(name).items()}
        for name in evidence.counts
    }
    for name, by_figure in compare_with_baseline(evidence, baseline, margin).items():
        for figure, versus in by_figure.items():
            found[name][figure]["versus_baseline"] = versus
    return found
