"""Every arm's counts on a test set, gathered from its runs, and the differences that they show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ...data.corpus import Corpus
from ...evaluation import Result
from ...evaluation.task import SuiteEntry, Task
from ...scoring.effects import Effect, Term, measure_contrast
from ...scoring.ratios import Floats
from ..design.plan import Job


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
    folds: Mapping[int, NDArray[np.int_]]  # by seed, each document's fold; empty unless folds share them out
    untuned: NDArray[np.bool_] | None = None  # which documents are not in the corpus's own dev split

    def by_seed(self, arm: str) -> dict[str, Floats]:
        """Each figure, [seeds]."""
        figures = self.task.mean_figures(np.sum(list(self.counts[arm].values()), axis=2))
        return {name: values.mean(axis=1) for name, values in figures.items()}


Cell = tuple[int, Evidence, str]  # a sign, a test set and an arm


def gather(entry: SuiteEntry, arms: Mapping[str, Sequence[ScoredRun]], corpus: Corpus) -> Evidence:
    """Each arm's runs hold every fold of each of their seeds, in order."""
    first = next(iter(arms.values()))[0]
    is_pooled = first.job.trial.corpus.fold is not None and entry.corpus is None
    documents = corpus.pooled() if is_pooled else []
    counts: dict[str, dict[int, Floats]] = {name: {} for name in arms}
    folds = {}
    for name, runs in arms.items():
        for seed, own in by_seed(runs).items():
            parts = [run.results[entry.key].counts for run in own]
            if is_pooled:
                tested = [
                    fold.positions(documents)["test"] for run in own if (fold := run.job.trial.corpus.fold)
                ]
                order = np.argsort(np.concatenate(tested))
                folds[seed] = np.repeat(np.arange(len(tested)), list(map(len, tested)))[order]
                parts = [np.concatenate(parts)[order]]
            counts[name][seed] = np.stack(parts)
    untuned = None
    if is_pooled and corpus.is_split and "dev" in corpus.splits:
        dev = set(map(id, corpus.documents("dev")))
        untuned = np.array([id(document) not in dev for document in documents])
    return Evidence(first.results[entry.key].task, counts, folds, untuned)


def by_seed(runs: Sequence[ScoredRun]) -> dict[int, list[ScoredRun]]:
    return {seed: list(own) for seed, own in groupby(runs, lambda run: run.job.trial.seed)}


def measure(cells: Sequence[Cell], *, untuned: bool = False) -> dict[str, Effect]:
    """Each figure's signed sum over the seeds that all the cells have. Empty if there is nothing to measure.

    Args:
        untuned: leave out the documents of the corpus's own dev split.
    """
    first = cells[0][1]
    seeds = sorted(set.intersection(*(set(own.counts.get(arm, ())) for _, own, arm in cells)))
    if not seeds or (untuned and first.untuned is None):
        return {}
    kept = first.untuned if untuned else slice(None)
    terms = [
        Term(sign, np.concatenate([own.counts[arm][seed] for seed in seeds])[:, kept])
        for sign, own, arm in cells
    ]
    folds = np.stack([first.folds[seed][kept] for seed in seeds]) if first.folds else None
    return measure_contrast(terms, first.task.mean_figures, folds)
