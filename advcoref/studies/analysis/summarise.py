"""Builds an ablation's summary from its scored runs."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from statistics import fmean
from typing import Any

import numpy as np

from ...core.files import json_hash
from ...evaluation.suite import Suite
from ...evaluation.task import Scores, SuiteEntry
from ...scoring.clusters import Tally
from ..design.jobs import AblationPlan, Job
from ..design.study import plan_contrasts
from .counts import ArmCounts, ScoredRun, by_seed, gather
from .summary import (
    ArmSummary,
    Comparison,
    ContrastLabel,
    FailedRun,
    GenreScore,
    MeasuredContrast,
    Spread,
    Summary,
    SweptSetting,
    TestSetSummary,
)
from .verdicts import Question, judge_study


def summarise(
    plan: AblationPlan,
    suite: Suite,
    arms: Mapping[str, Sequence[ScoredRun]],
    sweep: list[SweptSetting],
    failed: Sequence[Job],
) -> Summary:
    """`arms` holds the runs of each arm's chosen setting, the baseline first. One with none is left out."""
    chosen, arms = list(arms), {name: runs for name, runs in arms.items() if runs}
    baseline, margin = chosen[0], plan.study.margin
    counts = {entry.key: gather(entry, arms, plan) for entry in suite.benchmarks}
    questions = {
        contrast: Question(tuple(chosen[arm] for arm in contrast.arms), contrast.tests, contrast.figure)
        for contrast in plan_contrasts(plan.study, plan.arms, suite)
    }
    margins = {question: contrast.margin for contrast, question in questions.items()}
    judged = judge_study(counts, chosen, margins, margin)
    first_seed = next(iter(by_seed(next(iter(arms.values()))).values()))
    return Summary(
        format_version=Summary.FORMAT_VERSION,
        advcoref=version("advcoref"),
        corpus=plan.corpus.name,
        settings=dict(plan.settings[baseline]),
        seeds=list(plan.seeds),
        folds=plan.folds,
        margin=margin,
        baseline=baseline,
        test_sets={entry.key: _describe(entry, first_seed, plan) for entry in suite.benchmarks},
        left_out=list(suite.left_out),
        arms=[
            ArmSummary(
                name=name,
                seeds=list(by_seed(runs)),
                runs=[run.job.run.path.name for run in runs],
                dev_f1=Spread.of([fmean(run.dev_f1 for run in folds) for folds in by_seed(runs).values()]),
                training_seconds=fmean(run.job.record().summary["training_seconds"] for run in runs),
                figures={key: _figures(counts[key], key, (name, baseline), judged) for key in counts},
                genres=genre_scores(list(map(_pooled, by_seed(runs).values()))),
            )
            for name, runs in arms.items()
        ],
        contrasts=[
            _contrast(contrast.name, asked, judged.get(asked)) for contrast, asked in questions.items()
        ],
        sweep=sweep,
        failed=[FailedRun(name=job.name, **job.replicate.numbers) for job in failed],
        caveats=list(plan.caveats),
    )


def genre_scores(scores: Sequence[Scores]) -> dict[str, GenreScore]:
    """Each genre's mean CoNLL F1 over several runs' scores on one test set."""
    runs = [overall.get("genres", {}) for overall in scores]
    return {
        genre: GenreScore(
            documents=first["documents"], conll_f1=fmean(run[genre]["conll_f1"] for run in runs)
        )
        for genre, first in runs[0].items()
    }


def _pooled(folds: Sequence[ScoredRun]) -> Scores:
    """The scores of one seed's runs together, on the first test set."""
    tallies = [next(iter(run.results.values())).tallies[0] for run in folds]
    genres = tuple(genre for tally in tallies for genre in tally.genres)
    return Tally(np.concatenate([tally.counts for tally in tallies]), genres).scores()


def _describe(entry: SuiteEntry, folds: Sequence[ScoredRun], plan: AblationPlan) -> TestSetSummary:
    """`folds` are one seed's runs."""
    results = [run.results[entry.key] for run in (folds[:1] if entry.corpus else folds)]
    first, sizes = results[0], [len(result.counts) for result in results]
    fields: dict[str, Any] = {name: getattr(first, name) for name in ("corpus", "split", "kind", "data_hash")}
    for name in first.details:
        if name.startswith("changed_"):
            fields[name] = fmean([result.details[name] for result in results], sizes)
    fields |= first.task.floor(first.scores)
    if len(results) > 1:
        data_hash = json_hash([result.data_hash for result in results])
        fields |= {"corpus": plan.corpus.name, "split": "all", "data_hash": data_hash, "folds": len(results)}
    renamings = len(first.tallies) if first.variant else 0
    return TestSetSummary(title=entry.title, size=sum(sizes), renamings=renamings, **fields)


def _figures(
    counts: ArmCounts, test: str, arms: tuple[str, str], judged: Mapping[Question, Comparison]
) -> dict[str, Spread]:
    """An arm's figures on one test set. `arms` are it and the baseline."""
    figures = {name: Spread.of(values.tolist()) for name, values in counts.by_seed(arms[0]).items()}
    for name, spread in figures.items():
        if comparison := judged.get(Question(arms, (test,), name)):
            spread.versus_baseline = comparison
    return figures


def _contrast(
    name: str, question: Question, comparison: Comparison | None
) -> MeasuredContrast | ContrastLabel:
    label = {"name": name, **question._asdict()}
    return (
        MeasuredContrast.from_json(label | comparison.to_json())
        if comparison
        else ContrastLabel.from_json(label)
    )
