"""An ablation from start to end: plan, estimate, encode, train, choose on dev, score, write."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain, product
from pathlib import Path
from typing import Any

from ..data.corpus import open_corpus
from ..document import Document
from ..errors import AdvcorefError
from ..evaluation.suite import Suite, prepare_suite
from ..files import write_json, write_text
from ..model.coref import CorefModel
from ..model.placement import load_model
from ..runs import Run
from ..training.preparation import prepare_model, read_splits
from .arms import Arm, ArmSetting
from .estimate import Estimate, estimate_time
from .plan import MARKER, Job, make_plan
from .summary import FILE, ScoredRun, Summary, spread, summarise
from .workers import WorkerLayout, train_all

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]

EPOCHS_AHEAD = 20  # whose rewritten text is encoded before training starts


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
        perturbations: Sequence[str] = (),
        challenges: Sequence[str] = (),
    ):
        base = arms[0][0].config
        corpus = open_corpus(base.data, split_seed=base.split_seed, language=base.language)
        splits = read_splits(corpus)
        if not splits.get("test"):
            raise AdvcorefError(f"{corpus.name} has no test documents, and an ablation is scored on them.")
        self._model: CorefModel = prepare_model(base, corpus, splits["train"])
        self.plan = make_plan(arms, seeds, corpus, splits, self._model, out)
        self._tests = (renamings, perturbations, challenges)
        self.pending = [job for job in self.plan.jobs if not job.finished]
        self.workers = WorkerLayout.sharing_cores(len(self.pending), processes)
        self.failures: dict[str, str] = {}  # why, by the job's name and seed

    @cached_property
    def suite(self) -> Suite:
        return prepare_suite(self.plan.corpus, *self._tests)

    @cached_property
    def _unread(self) -> list[Document]:
        """What the runs and the tests will ask a frozen encoder for, and its cache lacks."""
        if not (cache := self._model.feature_cache):
            return []
        plan, schedule = self.plan, self.plan.jobs[0].config.schedule
        needed = {entry for job in plan.jobs for entry in self.suite.missing(job.run)}
        texts = [self.suite.benchmarks[entry].texts for entry in needed]
        texts += plan.splits.values() if self.pending else ()
        epochs = math.ceil(schedule.max_steps / len(plan.first_epoch)) or schedule.epochs
        adversaries = {setting.name: setting.adversaries for setting in plan.candidates}
        for job, epoch in product(self.pending, range(min(epochs, EPOCHS_AHEAD))):
            with suppress(Exception, SystemExit):  # a plugin's fault is for its own run to report
                texts.append(
                    adversaries[job.name].rewrite(plan.splits["train"], seed=job.config.seed, epoch=epoch)
                )
        return cache.missing({text.sentences: text for text in chain(*texts)}.values())

    def estimate(self) -> Estimate:
        return estimate_time(self.plan, self.suite, self._model, self._unread)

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
        self.failures |= train_all(self.pending, self.workers, on_progress)

    def finish(self, on_progress: Progress) -> Summary:
        """Choose each arm's candidate on dev, score only those on the test sets, and store the summary."""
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
        arms: dict[str, list[ScoredRun]] = {name: [] for name in chosen}
        for done, job in enumerate(jobs):
            on_progress(done, len(jobs))
            if results := self._attempt(
                job, lambda job: self.suite.score(job.run, lambda: load_model(job.run.path).resolve)
            ):
                arms[job.name].append(ScoredRun(job, dev[str(job)], results))
        if not any(arms.values()):
            raise AdvcorefError(f"No run finished. The first failure: {next(iter(self.failures.values()))}")
        summary = summarise(plan, self.suite, arms, sweep, [j for j in plan.jobs if str(j) in self.failures])
        write_json(plan.folder / FILE, summary)
        return summary

    def _attempt(self, job: Job, work: Callable[[Job], Any]) -> Any:
        """None for a run that has failed, or does so now."""
        try:
            return None if str(job) in self.failures else work(job)
        except AdvcorefError as error:
            self.failures[str(job)] = str(error)
            log.warning("%s is left out. %s", job, error)
            return None


def _dev_f1(job: Job) -> float:
    return float(job.record().summary["dev_f1"])


def _choose(arm: Arm, dev: dict[str, list[float]]) -> ArmSetting:
    """The best mean on dev, among the candidates that finished the most seeds."""
    return max(arm, key=lambda candidate: (len(dev[candidate.name]), sum(dev[candidate.name])))
