"""Every arm's counts on a test set, gathered from its runs, and the differences that they show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.corpus import Corpus
from ...evaluation import Result
from ...evaluation.task import SuiteEntry, Task
from ...scoring.effects import Effect, Term, measure_contrast
from ...scoring.ratios import Floats
from ..design.jobs import Job


@dataclass(frozen=True)
class ScoredRun:
    job: Job
    dev_f1: float
    results: Mapping[str, Result]  # by test set


@dataclass(frozen=True)
class Evidence:
    """A seed's counts are [models, items, columns]. The folds of one corpus count as one model."""

    task: Task
    counts: Mapping[str, Mapping[int, Floats]]  # by arm and seed
    folds: Mapping[int, NDArray[np.int_]]  # each document's fold, by seed; empty without cross-validation
    outside_dev: NDArray[np.bool_] | None = None  # marks the documents outside the corpus's dev split

    def by_seed(self, arm: str) -> dict[str, Floats]:
        """Each figure, [seeds]."""
        figures = self.task.mean_figures(np.sum(list(self.counts[arm].values()), axis=2))
        return {name: values.mean(axis=1) for name, values in figures.items()}


class SignedArm(NamedTuple):
    """An arm's figures on one test set, to be added or subtracted."""

    sign: int
    evidence: Evidence
    arm: str


def gather(entry: SuiteEntry, arms: Mapping[str, Sequence[ScoredRun]], corpus: Corpus) -> Evidence:
    """Each arm's runs hold every fold of each of their seeds, in order."""
    first = next(iter(arms.values()))[0]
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
    return Evidence(first.results[entry.key].task, counts, folds, outside_dev)


def by_seed(runs: Sequence[ScoredRun]) -> dict[int, list[ScoredRun]]:
    return {seed: list(group) for seed, group in groupby(runs, lambda run: run.job.replicate.seed)}


def measure(terms: Sequence[SignedArm], figure: str, *, without_dev: bool = False) -> Effect | None:
    """The figure's signed sum over the seeds that all the terms have. None if there is nothing to measure."""
    first = terms[0].evidence
    seeds = sorted(set.intersection(*(set(evidence.counts.get(arm, ())) for _, evidence, arm in terms)))
    if not seeds or (without_dev and first.outside_dev is None):
        return None
    kept = first.outside_dev if without_dev else slice(None)
    counts = [
        Term(sign, np.concatenate([evidence.counts[arm][seed] for seed in seeds])[:, kept])
        for sign, evidence, arm in terms
    ]
    folds = np.stack([first.folds[seed][kept] for seed in seeds]) if first.folds else None
    return measure_contrast(counts, first.task.mean_figures, folds)[figure]
