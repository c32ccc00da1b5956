"""Roughly how long an ablation will take, from a few passes timed on this machine."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

import torch

from ...adversarial.sets import AdversarySet
from ...core.document import Document
from ...core.runs import Run
from ...model.coref import CorefModel
from ...model.devices import choose_device
from ...training.config import Schedule
from ...training.objective import Objective
from ...training.preparation import prepare_model
from ...training.warm_start import FOLDER as WARM_START
from ...training.warm_start import has_warm_start
from ...training.windows import window_batch
from ..design.jobs import AblationPlan, Job
from .workers import WorkerLayout

SAMPLE_WORDS = 500


class Estimate(NamedTuple):
    """In seconds."""

    encoding: float
    training: float
    scoring: float


def estimate_time(
    plan: AblationPlan,
    pending: Sequence[Job],
    model: CorefModel,
    unread: Sequence[Document],
    unscored: Sequence[Document],
    workers: WorkerLayout,
) -> Estimate:
    """Encoding is timed on every core, and the rest on the threads that one run will have.

    Args:
        model: the one that the baseline starts from.
        unread: what the feature cache lacks.
        unscored: each text once for every run that is still to be tested on it.
    """
    config, sample = plan.jobs[0].config, _Sample(model, plan, workers.threads)
    encoding = sample.encoding(unread)
    training = sample.training(config.schedule, {job: job.run for job in pending})
    if pending and has_warm_start(config):
        frozen = replace(config, model=replace(config.model, tune_encoder=False))
        schedule = replace(config.schedule, epochs=config.schedule.frozen_epochs, max_steps=0)
        twin = prepare_model(frozen, plan.jobs[0].replicate.corpus, plan.splits["train"])
        texts = [*plan.splits["train"], *plan.splits["dev"]]
        unread = twin.feature_cache.missing(texts) if twin.feature_cache else []
        warm = _Sample(twin, plan, workers.threads)
        encoding += warm.encoding(unread)
        runs = {job: Run(job.run.path / WARM_START) for job in pending}
        training += warm.training(schedule, runs, changes_text=False)
    # Runs that share a GPU or a core only take turns.
    at_once = 1 if torch.accelerator.is_available() else min(workers.processes, torch.get_num_threads())
    return Estimate(encoding, training / at_once, sample.reading * _words(unscored) / at_once)


class _Sample:
    """Times a model on the start of one window, and scales that up."""

    def __init__(self, model: CorefModel, plan: AblationPlan, threads: int):
        torch.nn.Module.to(model, choose_device())
        self.model, self.plan, self.epoch, self.threads = model, plan, plan.first_epoch, threads
        window = self.epoch[0][0]
        self.batch = window_batch(
            model, [window._replace(stop=min(window.stop, window.start + SAMPLE_WORDS))]
        )
        with _on_threads(threads):
            self.reading = self._per_word(lambda: model.link(self.batch.documents))

    def encoding(self, documents: Sequence[Document]) -> float:
        if not (documents and (cache := self.model.feature_cache)):
            return 0.0
        return _words(documents) * self._per_word(lambda: cache.transformer.features(self.batch.documents))

    def training(self, schedule: Schedule, runs: Mapping[Job, Run], *, changes_text: bool = True) -> float:
        """The steps and evaluations that are left. `runs` has the folder of each job's history."""
        seconds, epoch = 0.0, self.epoch
        step_words = sum(window.stop - window.start for step in epoch for window in step) / len(epoch)
        dev_words = _words(self.plan.splits["dev"]) / (schedule.evaluate_every or len(epoch))  # for each step
        for arm in self.plan.arms:  # eps and alpha don't change the cost of a step
            histories = [runs[job].read_history() for s in arm for job in self.plan.jobs_of(s) if job in runs]
            done = sum(max((row["step"] for row in history), default=0) for history in histories)
            if steps := len(histories) * (schedule.max_steps or schedule.epochs * len(epoch)) - done:
                adversaries = arm[0].adversaries
                read = dev_words + step_words * _extra_passes(adversaries) * changes_text
                seconds += steps * (step_words * self._learning(adversaries, schedule) + read * self.reading)
        return seconds

    def _learning(self, adversaries: AdversarySet, schedule: Schedule) -> float:
        objective = Objective(self.model.train(), adversaries.perturber, 0.5, schedule.mention_weight)
        with _on_threads(self.threads):
            return self._per_word(lambda: objective(self.batch).total.backward())

    def _per_word(self, work: Callable[[], object]) -> float:
        with suppress(Exception, SystemExit):  # a faulty plugin is reported by its run
            work()  # the first pass is slow
            started = time.perf_counter()
            work()
            if torch.accelerator.is_available():
                torch.accelerator.synchronize()
            return (time.perf_counter() - started) / len(self.batch.words)
        return 0.0


@contextmanager
def _on_threads(count: int) -> Iterator[None]:
    usual = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(usual)


def _extra_passes(adversaries: AdversarySet) -> float:
    """A step's forward passes over other text: each copy for worst-of, the clean one for consistency."""
    if not adversaries.augmentation:
        return 0.0
    settings = adversaries.augmentation.settings
    return settings.share * (settings.choices * settings.worst + bool(settings.consistency))


def _words(documents: Iterable[Document]) -> int:
    return sum(len(document.words) for document in documents)
