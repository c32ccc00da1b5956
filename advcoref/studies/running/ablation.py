"""An ablation from start to end: plan, estimate, encode, train, choose on dev, score, write."""

import logging
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from itertools import chain, product
from pathlib import Path
from typing import Any

from ...core.document import Document
from ...core.errors import AdvcorefError
from ...core.files import write_text
from ...core.runs import Run, slug
from ...data.corpus import open_corpus
from ...evaluation.store import write_file
from ...evaluation.suite import Suite, prepare_suite
from ...model.coref import CorefModel
from ...training.preparation import prepare_model, read_splits
from ..analysis.counts import ScoredRun, by_seed
from ..analysis.summarise import summarise
from ..analysis.summary import FILE, Spread, Summary, SweptSetting
from ..design.arms import Arm
from ..design.folders import MARKER
from ..design.jobs import AblationPlan, Job, make_plan, make_replicates
from ..design.study import PlannedContrast, Study, plan_contrasts
from .estimate import Estimate, estimate_time
from .shards import Shard, merge_runs
from .slurm import Work, run_shards
from .workers import WorkerLayout, run_all, score

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]

EPOCHS_AHEAD = 20  # the rewritten text of this many epochs is encoded before training starts


class Ablation:
    """Making one only checks the settings. Call `encode`, `run` and `finish` under `locked`.

    Args:
        shard: the part of the runs to do here. Leave out `finish` then.
        merge: the folders of shards that ran elsewhere.
        in_subfolder: `out`, and each folder to merge, holds a folder for each corpus.
    """

    def __init__(
        self,
        arms: Sequence[Arm],
        study: Study,
        *,
        processes: int | None = None,
        out: Path | None = None,
        shard: Shard | None = None,
        merge: Sequence[Path] = (),
        in_subfolder: bool = False,
    ):
        base, self.study, self.shard, self._processes = arms[0][0].config, study, shard, processes
        corpus = open_corpus(base.data, split_seed=base.split_seed, language=base.language)
        replicates = make_replicates(corpus, range(base.seed, base.seed + study.seeds), study.folds)
        splits = read_splits(first := replicates[0].corpus)
        if not splits.get("test"):
            raise AdvcorefError(f"{corpus.name} has no test documents, and an ablation is scored on them.")
        subfolder = slug(corpus.name) if in_subfolder else ""
        self._merged = [folder / subfolder for folder in merge]
        self._model: CorefModel = prepare_model(base, first, splits["train"])
        self.plan = make_plan(arms, replicates, corpus, self._model, out and out / subfolder, self._merged)
        self.jobs = shard.of(self.plan.jobs) if shard else self.plan.jobs
        self.failures: dict[str, str] = {}  # why, by the job's name, seed and fold
        self._suites: dict[str, Suite] = {}  # by the source of a replicate's corpus

    @property
    def pending(self) -> list[Job]:
        return [job for job in self.jobs if not job.finished]

    @property
    def workers(self) -> WorkerLayout:
        return WorkerLayout.sharing_cores(len(self.pending), self._processes)

    @cached_property
    def suite(self) -> Suite:
        """The test sets of the first run."""
        corpus, study = (self.jobs or self.plan.jobs)[0].replicate.corpus, self.study
        suite = prepare_suite(
            corpus,
            study.renamings,
            study.perturbations,
            study.challenges,
            study.other_corpora,
            study.only,
        )
        return self._suites.setdefault(corpus.source, suite)

    def check_contrasts(self) -> list[PlannedContrast]:
        return plan_contrasts(self.study, self.plan.arms, self.suite)

    def suite_of(self, job: Job) -> Suite:
        first, corpus = self.suite, job.replicate.corpus
        if corpus.source not in self._suites:
            log.info("Preparing the test sets of %s.", job.replicate)
            self._suites[corpus.source] = first.on(corpus)
        return self._suites[corpus.source]

    @cached_property
    def _unscored(self) -> list[tuple[Job, Sequence[Document]]]:
        """The texts of each test set that a run still lacks."""
        suites = ((job, self.suite_of(job)) for job in self.jobs)
        return [
            (job, suite.benchmarks[entry].texts) for job, suite in suites for entry in suite.missing(job.run)
        ]

    @cached_property
    def _unread(self) -> list[Document]:
        """What the runs and the tests will ask a frozen encoder for, and its cache lacks."""
        if not (cache := self._model.feature_cache):
            return []
        plan, schedule, pending = self.plan, self.plan.jobs[0].config.schedule, self.pending
        texts = [unscored for _, unscored in self._unscored] + (list(plan.splits.values()) if pending else [])
        epochs = math.ceil(schedule.max_steps / len(plan.first_epoch)) or schedule.epochs
        adversaries = {setting.name: setting.adversaries for setting in plan.candidates}
        # Rewriting is slow, so only the first fold is done here. Runs encode whatever else they need.
        first = [job for job in pending if job.replicate.corpus is pending[0].replicate.corpus]
        for job, epoch in product(first, range(min(epochs, EPOCHS_AHEAD))):
            train = job.replicate.corpus.documents("train")
            with suppress(Exception, SystemExit):  # a plugin's fault is for its own run to report
                if augmentation := adversaries[job.name].augmentation:
                    augmentation.use_language(plan.corpus.language)
                texts.append(adversaries[job.name].texts(train, seed=job.config.seed, epoch=epoch))
        return cache.missing({text.sentences: text for text in chain(*texts)}.values())

    def estimate(self) -> Estimate:
        tested = {arm[0].name for arm in self.plan.arms}  # one setting of each arm
        unscored = [text for job, texts in self._unscored if job.name in tested for text in texts]
        return estimate_time(self.plan, self.pending, self._model, self._unread, unscored, self.workers)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Shards may share a folder, since they write nothing outside their own runs."""
        with nullcontext() if self.shard else Run(self.plan.folder).locked():
            write_text(self.plan.folder / MARKER, "")
            yield

    def merge(self) -> None:
        """Copy in the finished runs of shards that ran elsewhere."""
        if self._merged:
            log.info("Merged %d run(s).", merge_runs(self.jobs, self._merged))

    def encode(self, on_progress: Progress) -> None:
        """Fill the feature cache here, or runs that start together would each encode the same text."""
        if self._model.feature_cache:
            self._model.feature_cache.fill(self._unread, on_progress)
        del self._model  # the runs need the memory

    def run(self, on_progress: Progress) -> None:
        """Train and score every run. Those of a sweep are not scored until `finish` has chosen on dev."""
        self._run(self.jobs, [arm[0].name for arm in self.plan.arms if len(arm) == 1], on_progress)

    def run_on_cluster(self, executor: Any, work: Work, on_progress: Progress) -> None:
        """In place of `encode` and `run`. `work` must do those for a shard of this same ablation."""
        del self._model
        count, threads = self._processes or len(self.jobs), None
        if executor.cluster == "local":  # it starts all its jobs at once, on this machine
            count, threads = self.workers.processes, self.workers.threads
        shards = (Shard(number + 1, count) for number in range(count))
        waiting = [shard for shard in shards if not all(job.finished for job in shard.of(self.jobs))]
        answers = run_shards(executor, work, waiting, threads, on_progress) if waiting else {}
        for shard, answer in answers.items():
            for job in shard.of(self.jobs):
                if not job.finished:
                    lost = "The cluster did not put it in this folder, which every machine must share."
                    self.failures[str(job)] = (
                        answer if isinstance(answer, str) else answer.get(str(job), lost)
                    )
                    log.warning("%s failed. %s", job, self.failures[str(job)])

    def finish(self, on_progress: Progress) -> Summary:
        """Choose each arm's candidate on dev, score only those on the test sets, and store the summary."""
        plan = self.plan
        dev = {job: f1 for job in plan.jobs if (f1 := self._attempt(job, _dev_f1)) is not None}
        chosen, sweep = _choose_settings(plan, dev)
        self._run(list(dev), chosen, on_progress)
        arms = {}
        for name in chosen:
            runs = [
                ScoredRun(job, dev[job], results)
                for job in dev
                if job.name == name and (results := self._attempt(job, score, self.suite_of(job)))
            ]
            # A seed that lacks a fold has not tested every document.
            arms[name] = [
                run for folds in by_seed(runs).values() if len(folds) == (plan.folds or 1) for run in folds
            ]
        if not any(arms.values()):
            raise AdvcorefError(
                f"No arm finished a seed. The first failure: {next(iter(self.failures.values()))}"
            )
        summary = summarise(
            plan,
            self.suite,
            arms,
            chosen=chosen,
            margin=self.study.margin,
            contrasts=self.check_contrasts(),
            sweep=sweep,
            failed=[job for job in plan.jobs if str(job) in self.failures],
        )
        write_file(plan.folder / FILE, summary)
        return summary

    def _run(self, jobs: Sequence[Job], tested: Sequence[str], on_progress: Progress) -> None:
        """Do what the jobs still lack. Only the settings named in `tested` are scored."""
        suites = {job: self.suite_of(job) if job.name in tested else None for job in jobs}
        undone = {
            job: suite
            for job, suite in suites.items()
            if not job.finished or (suite and suite.missing(job.run))
        }
        self.failures |= run_all(
            undone, WorkerLayout.sharing_cores(len(undone), self._processes), on_progress
        )

    def _attempt(self, job: Job, work: Callable[..., Any], *arguments: Any) -> Any:
        """None for a run that has failed, or does so now."""
        try:
            return None if str(job) in self.failures else work(job, *arguments)
        except AdvcorefError as error:
            self.failures[str(job)] = str(error)
            log.warning("%s is left out. %s", job, error)
            return None


def _dev_f1(job: Job) -> float:
    return float(job.record().summary["dev_f1"])


def _choose_settings(plan: AblationPlan, dev: Mapping[Job, float]) -> tuple[list[str], list[SweptSetting]]:
    """Each arm's chosen setting (the most seeds finished, then the best on dev), and all that were swept."""
    chosen, sweep = [], []
    for arm in plan.arms:
        scores = {setting.name: [dev[job] for job in plan.jobs_of(setting) if job in dev] for setting in arm}
        best, _ = max(scores.items(), key=lambda item: (len(item[1]), sum(item[1])))
        chosen.append(best)
        tried = [name for name in scores if scores[name] and len(arm) > 1]
        sweep += [
            SweptSetting(name=name, dev_f1=Spread.of(scores[name]), chosen=name == best) for name in tried
        ]
    return chosen, sweep
