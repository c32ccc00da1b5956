"""Every arm's counts on a test set, gathered from its runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ...evaluation import Result
from ...evaluation.task import SuiteEntry, Task
from ...scoring.effects import LOWEST_SCORE, Estimate, estimate_scores
from ...scoring.ratios import Floats
from ..design.jobs import AblationPlan, Job

TRIVIAL_CHAINS_SCORE = 20.0  # merely linking repeated words can score this CoNLL F1


@dataclass(frozen=True)
class ScoredRun:
    job: Job
    dev_f1: float
    results: Mapping[str, Result]  # by test set


@dataclass(frozen=True)
class ArmCounts:
    """A seed's counts are [models, items, columns]. The folds of one corpus count as one model."""

    task: Task
    seeds: int  # how many each arm should have
    trivial_score: float  # the main figure of a system that has learnt nothing
    counts: Mapping[str, Mapping[int, Floats]]  # by arm and seed
    folds: Mapping[int, NDArray[np.int_]]  # each document's fold, by seed; empty without cross-validation
    outside_dev: NDArray[np.bool_] | None = None  # marks the documents outside the corpus's dev split

    def by_seed(self, arm: str) -> dict[str, Floats]:
        """Each figure, [seeds]."""
        figures = self.task.mean_figures(np.sum(list(self.counts[arm].values()), axis=2))
        return {name: values.mean(axis=1) for name, values in figures.items()}

    def estimates(self, arm: str, seeds: Sequence[int], without_dev: bool) -> dict[str, Estimate]:
        """Each figure. On another corpus's test set, each fold's model counts as a seed."""
        kept = self.outside_dev if without_dev else slice(None)
        counts = np.concatenate([self.counts[arm][seed] for seed in seeds])[:, kept]
        folds = np.stack([self.folds[seed][kept] for seed in seeds]) if self.folds else None
        return estimate_scores(counts, self.task.mean_figures, folds)


def gather(entry: SuiteEntry, arms: Mapping[str, Sequence[ScoredRun]], plan: AblationPlan) -> ArmCounts:
    """Each arm's runs hold every fold of each of their seeds, in order."""
    first, corpus = next(iter(arms.values()))[0], plan.corpus
    is_pooled = first.job.replicate.corpus.fold is not None and entry.corpus is None
    documents = corpus.pooled() if is_pooled else []
    counts: dict[str, dict[int, Floats]] = {name: {} for name in arms}
    folds = {}
    for name, runs in arms.items():
        for seed, seed_runs in by_seed(runs).items():
            parts = [run.results[entry.key].counts for run in seed_runs]
            if is_pooled:
                dealt = (run.job.replicate.corpus.fold for run in seed_runs)
                tested = [fold.positions(documents)["test"] for fold in dealt if fold]
                order = np.argsort(np.concatenate(tested))
                folds[seed] = np.repeat(np.arange(len(tested)), list(map(len, tested)))[order]
                parts = [np.concatenate(parts)[order]]
            counts[name][seed] = np.stack(parts)
    outside_dev = None
    if is_pooled and corpus.is_split and "dev" in corpus.splits:
        dev = set(map(id, corpus.documents("dev")))
        outside_dev = np.array([id(document) not in dev for document in documents])
    result = first.results[entry.key]
    return ArmCounts(result.task, len(plan.seeds), trivial_score(result), counts, folds, outside_dev)


def trivial_score(result: Result) -> float:
    """The main figure of a system that has learnt nothing, on this result's test set."""
    task, floor = result.task, result.task.floor(result.scores)
    if "always_true" in floor:
        return float(floor["always_true"][task.main_figure]["f1"])
    return float(floor.get("chance", TRIVIAL_CHAINS_SCORE if task.has_chains else LOWEST_SCORE))


def by_seed(runs: Sequence[ScoredRun]) -> dict[int, list[ScoredRun]]:
    return {seed: list(group) for seed, group in groupby(runs, lambda run: run.job.replicate.seed)}
