"""An ablation from start to end: plan, estimate, encode, train, choose on dev, score, write."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from ..data.corpus import open_corpus
from ..document import Document
from ..errors import AdvcorefError
from ..files import write_json, write_text
from ..model.coref import CorefModel
from ..runs import Run
from ..training.preparation import prepare_model, read_splits
from .arms import Arm, Candidate
from .estimate import Estimate, estimate_time, unread_texts
from .markup import to_csv, to_latex, to_markdown
from .plan import MARKER, Job, make_plan
from .suite import Suite, prepare_suite
from .summary import FILE, Scored, Summary, spread, summarise
from .tables import ablation_tables, figure_rows
from .verdicts import notes, verdicts
from .workers import Crew, train_all

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]


class Ablation:
    """Making one only checks the settings. Call `encode`, `train` and `finish` under `locked`."""

    def __init__(
        self,
        arms: Sequence[Arm],
        *,
        seeds: int = 3,
        renamings: int = 3,
        processes: int | None = None,
        out: Path | None = None,
    ):
        base = arms[0][0].config
        corpus = open_corpus(base.data, split_seed=base.split_seed)
        splits = read_splits(corpus)
        if not splits.get("test"):
            raise AdvcorefError(f"{corpus.name} has no test documents, and an ablation is scored on them.")
        started = time.perf_counter()
        self._model: CorefModel = prepare_model(base, corpus, splits["train"])
        self.plan = make_plan(arms, seeds, corpus, splits, self._model, out)
        self._loading, self._renamings = time.perf_counter() - started, renamings
        self.pending = [job for job in self.plan.jobs if not job.finished]
        self.crew = Crew.sharing_cores(len(self.pending), processes)
        self.failures: dict[str, str] = {}  # why, by the job's name and seed

    @cached_property
    def suite(self) -> Suite:
        return prepare_suite(self.plan.corpus, self._renamings)

    @cached_property
    def _unread(self) -> list[Document]:
        return unread_texts(self.plan, self.suite, self._model)

    def estimate(self) -> Estimate:
        return estimate_time(self.plan, self.suite, self._model, self._unread, self.crew, self._loading)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with Run(self.plan.folder).locked():
            write_text(self.plan.folder / MARKER, "")
            yield

    def encode(self, on_progress: Progress) -> None:
        """Fill the feature cache here, or runs that start together would each encode the same text."""
        if self._model.feature_cache:
            self._model.feature_cache.fill(self._unread, on_progress)
        del self._model  # the runs need the memory

    def train(self, on_progress: Progress) -> None:
        self.failures |= train_all(self.pending, self.crew, on_progress)

    def finish(self, on_progress: Progress) -> Summary:
        """Choose each arm's candidate on dev, score only those on the test sets, and write the tables."""
        plan = self.plan
        dev = {str(job): score for job in plan.jobs if (score := self._attempt(job, _dev_f1)) is not None}
        chosen, sweep = {}, []
        for arm in plan.arms:
            scores = {c.name: [dev[str(job)] for job in plan.jobs_of(c) if str(job) in dev] for c in arm}
            best = _choose(arm, scores)
            chosen[best.name] = [job for job in plan.jobs_of(best) if str(job) in dev]
            tried = [name for name in scores if scores[name] and len(arm) > 1]
            sweep += [
                {"name": name, "dev_f1": spread(scores[name]), "chosen": name == best.name} for name in tried
            ]

        jobs = [job for own in chosen.values() for job in own]
        arms: dict[str, list[Scored]] = {name: [] for name in chosen}
        for done, job in enumerate(jobs):
            on_progress(done, len(jobs))
            if results := self._attempt(job, lambda job: self.suite.score(job.run)):
                arms[job.name].append(Scored(job, dev[str(job)], results))
        if not any(arms.values()):
            raise AdvcorefError(f"No run finished. The first failure: {next(iter(self.failures.values()))}")
        summary = summarise(plan, self.suite, arms, sweep, [j for j in plan.jobs if str(j) in self.failures])
        write_outputs(summary, plan.folder)
        return summary

    def _attempt(self, job: Job, work: Callable[[Job], Any]) -> Any:
        """None for a run that has failed, or does so now."""
        try:
            return None if str(job) in self.failures else work(job)
        except AdvcorefError as error:
            self.failures[str(job)] = str(error)
            log.warning("%s is left out. %s", job, error)
            return None


def write_outputs(summary: Summary, folder: Path) -> None:
    tables, remarks = ablation_tables(summary), [*verdicts(summary), *notes(summary)]
    write_json(folder / FILE, summary)
    write_text(folder / "tables.md", to_markdown(tables, remarks))
    write_text(folder / "tables.tex", to_latex(tables, remarks))
    write_text(folder / "tables.csv", to_csv(figure_rows(summary)))


def _dev_f1(job: Job) -> float:
    return float(job.record().summary["dev_f1"])


def _choose(arm: Arm, dev: dict[str, list[float]]) -> Candidate:
    """The best mean on dev, among the candidates that finished the most seeds."""
    return max(arm, key=lambda candidate: (len(dev[candidate.name]), sum(dev[candidate.name])))
