"""An ablation from start to end: plan, estimate, encode, train, choose on dev, score, write."""

import logging
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ...core.document import Document
from ...core.errors import AdvcorefError
from ...core.files import write_text
from ...core.runs import Run
from ...data.corpus import Corpus
from ...evaluation.store import write_file
from ...evaluation.suite import Suite, prepare_suite
from ...model.coref import CorefModel
from ...training.config import TrainConfig
from ...training.preparation import prepare_model
from ...training.records import parents_text, write_copy
from ..analysis.counts import ScoredRun, by_seed
from ..analysis.summarise import summarise
from ..analysis.summary import FILE, Spread, Summary, SweptSetting
from ..design.folders import MARKER
from ..design.jobs import AblationPlan, Design, Job, make_design, make_plan
from .estimate import Seconds, estimate_time
from .shards import Shard, merge_runs
from .slurm import run_shards
from .workers import WorkerLayout, pack_classes, run_all, score, unpack_classes

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]

EPOCHS_AHEAD = 20  # the rewritten text of this many epochs is encoded before training starts
NOT_SHARED = "The cluster did not put it in this folder, which every machine must share."


class Forecast(NamedTuple):
    """An ablation's work, before it begins."""

    plan: AblationPlan
    states: Mapping[Job, str]  # of every job in the plan: `to train`, `to resume`, `finished` or `elsewhere`
    processes: int  # how many runs go at a time
    seconds: Seconds


class Ablation:
    """Making one only checks the settings. Call `encode`, `run` and `finish` under `locked`.

    Args:
        processes: how many runs go at a time.
        shard: the part of the runs to do here. Leave out `finish` then.
        merge: the folders of shards that ran elsewhere.
    """

    def __init__(
        self,
        design: Design,
        *,
        processes: int | None = None,
        out: Path | None = None,
        shard: Shard | None = None,
        merge: Sequence[Path] = (),
    ):
        self.design, self.shard, self._processes, self._merged = design, shard, processes, merge
        self._loaded: dict[object, CorefModel] = {}  # at most one, by its architecture
        self._texts: dict[object, list[Document]] = {}  # by architecture, since rewriting them is slow
        self.plan = make_plan(design, self._first_model, out, merge)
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
        corpus, study = (self.jobs or self.plan.jobs)[0].replicate.corpus, self.design.study
        tests = study.perturbations, study.challenges, study.other_corpora
        suite = prepare_suite(corpus, study.renamings, *tests, study.only, parents_text(self.design.base))
        return self._suites.setdefault(corpus.source, suite)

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

    def _first_model(self, config: TrainConfig, corpus: Corpus) -> CorefModel:
        if config.model not in self._loaded:
            self._loaded.clear()
            self._loaded[config.model] = prepare_model(config, corpus, corpus.documents("train"))
        return self._loaded[config.model]

    def _by_model(self) -> Iterator[tuple[CorefModel, list[Job], list[Document]]]:
        """Each model that unfinished work starts from, with its jobs and the texts that it must encode."""
        counted = set[object]()  # models may share their encoder's features
        waiting = {*self.pending, *(job for job, _ in self._unscored)}
        for architecture in dict.fromkeys(job.config.model for job in self.jobs if job in waiting):
            jobs = [job for job in self.jobs if job in waiting and job.config.model == architecture]
            model, unread = self._first_model(jobs[0].config, jobs[0].replicate.corpus), {}
            if cache := model.feature_cache:
                if architecture not in self._texts:
                    self._texts[architecture] = self._texts_of(jobs)
                missing = cache.missing(self._texts[architecture])
                unread = {(cache.revision, text.sentences): text for text in missing}
            yield model, jobs, [text for key, text in unread.items() if key not in counted]
            counted.update(unread)

    def _texts_of(self, jobs: Sequence[Job]) -> list[Document]:
        """What these runs and their tests will ask a frozen encoder for."""
        plan, pending = self.plan, [job for job in jobs if not job.finished]
        texts = [unscored for job, unscored in self._unscored if job in jobs]
        texts += plan.splits.values() if pending else []
        adversaries = {setting.name: setting.adversaries for setting in plan.candidates}
        # Rewriting is slow, so only the first fold is done here. Runs encode whatever else they need.
        for job in (job for job in pending if job.replicate.corpus is pending[0].replicate.corpus):
            schedule, train = job.config.schedule, job.replicate.corpus.documents("train")
            epochs = math.ceil(schedule.max_steps / len(plan.first_epoch(schedule))) or schedule.epochs
            with suppress(Exception, SystemExit):  # a plugin's fault is for its own run to report
                if augmentation := adversaries[job.name].augmentation:
                    augmentation.use_language(plan.corpus.language)
                for epoch in range(min(epochs, EPOCHS_AHEAD)):
                    texts.append(adversaries[job.name].texts(train, seed=job.config.seed, epoch=epoch))
        return list({text.sentences: text for text in chain(*texts)}.values())

    def forecast(self) -> Forecast:
        tested, seconds = {arm[0].name for arm in self.plan.arms}, Seconds()  # one setting of each arm
        for model, jobs, unread in self._by_model():
            pending = [job for job in jobs if not job.finished]
            unscored = [texts for job, texts in self._unscored if job in jobs and job.name in tested]
            more = estimate_time(self.plan, model, pending, unread, list(chain(*unscored)), self.workers)
            seconds = seconds.plus(more)
        states = dict.fromkeys(self.plan.jobs, "elsewhere") | {
            job: "finished" if job.finished else "to resume" if job.run.exists else "to train"
            for job in self.jobs
        }
        return Forecast(self.plan, states, self.workers.processes, seconds)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Shards may share a folder, since they write nothing outside their own runs."""
        with nullcontext() if self.shard else Run(self.plan.folder).locked():
            write_text(self.plan.folder / MARKER, "")
            if self.plan.copy_folder:
                write_copy(self.plan.corpus, Run(self.plan.copy_folder))
            yield

    def merge(self) -> None:
        """Copy in the finished runs of shards that ran elsewhere."""
        if self._merged:
            log.info("Merged %d run(s).", merge_runs(self.jobs, self._merged))

    def encode(self, on_progress: Progress) -> None:
        """Fill the feature cache here, or runs that start together would each encode the same text."""
        for model, _, unread in self._by_model():
            if model.feature_cache:
                model.feature_cache.fill(unread, on_progress)
        self._loaded.clear()  # the runs need the memory

    def run(self, on_progress: Progress) -> None:
        """Train and score every run. Those of a sweep are not scored until `finish` has chosen on dev."""
        self._run(self.jobs, [arm[0].name for arm in self.plan.arms if len(arm) == 1], on_progress)

    def run_on_cluster(self, executor: Any, on_progress: Progress) -> None:
        """In place of `encode` and `run`, which each job does for its shard."""
        self._loaded.clear()
        count, threads = self._processes or len(self.jobs), None
        if executor.cluster == "local":  # it starts all its jobs at once, on this machine
            count, threads = self.workers.processes, self.workers.threads
        shards = (Shard(number + 1, count) for number in range(count))
        waiting = [shard for shard in shards if not all(job.finished for job in shard.of(self.jobs))]
        # Plugins and corpora are loaded again there, so only their names travel.
        layers = [*self.design.layers, {"data": self.plan.corpus.source}]
        remake = partial(make_design, layers, self.design.specs, self.design.study)
        classes = pack_classes(self.jobs, self.design.study.perturbations)
        work = partial(_run_shard, classes, remake, self.plan.folder)
        answers = run_shards(executor, work, waiting, threads, on_progress) if waiting else {}
        for shard, answer in answers.items():
            for job in shard.of(self.jobs):
                if not job.finished:
                    self._fail(job, answer if isinstance(answer, str) else answer.get(str(job), NOT_SHARED))

    def finish(self, on_progress: Progress) -> Summary:
        """Choose each arm's candidate on dev, score only those on the test sets, and store the summary."""
        plan = self.plan
        records = ((job, self._attempt(job, Job.record)) for job in plan.jobs)
        dev = {job: float(record.summary["dev_f1"]) for job, record in records if record}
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
        failed = [job for job in plan.jobs if str(job) in self.failures]
        summary = summarise(plan, self.suite, arms, sweep, failed)
        write_file(plan.folder / FILE, summary)
        return summary

    def _run(self, jobs: Sequence[Job], tested: Sequence[str], on_progress: Progress) -> None:
        """Do what the jobs still lack. Only the settings named in `tested` are scored."""
        suites = ((job, self.suite_of(job) if job.name in tested else None) for job in jobs)
        undone = {
            job: suite for job, suite in suites if not job.finished or (suite and suite.missing(job.run))
        }
        workers = WorkerLayout.sharing_cores(len(undone), self._processes)
        classes = pack_classes(undone, self.design.study.perturbations)
        self.failures |= run_all(undone, classes, workers, on_progress)

    def _attempt(self, job: Job, work: Callable[..., Any], *arguments: Any) -> Any:
        """None for a run that has failed, or does so now."""
        try:
            return None if str(job) in self.failures else work(job, *arguments)
        except AdvcorefError as error:
            self._fail(job, str(error))
            return None

    def _fail(self, job: Job, reason: str) -> None:
        self.failures[str(job)] = reason
        log.warning("%s failed, and is left out. %s", job, reason)


def unwatched(done: int, total: int) -> None:
    """Takes reports of progress that nobody is shown."""


def _run_shard(classes: bytes, design: Callable[[], Design], folder: Path, shard: Shard) -> dict[str, str]:
    """One job on a cluster. Returns why its runs failed."""
    unpack_classes(classes)
    ablation = Ablation(design(), processes=1, out=folder, shard=shard)
    ablation.encode(unwatched)
    ablation.run(unwatched)
    return ablation.failures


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
