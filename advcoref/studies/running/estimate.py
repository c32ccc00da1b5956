"""Roughly how long an ablation will take, from a few passes over one window on this machine."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import torch

from ...adversarial.sets import AdversarySet
from ...core.document import Document
from ...core.runs import Run
from ...model.coref import CorefModel
from ...model.devices import choose_device
from ...network.batch import Batch
from ...training.objective import Objective
from ...training.preparation import prepare_model
from ...training.warm_start import FOLDER as WARM_START
from ...training.warm_start import has_warm_start
from ...training.windows import window_batch
from ..design.jobs import AblationPlan, Job
from .workers import WorkerLayout

SAMPLE_WORDS = 500


class Seconds(NamedTuple):
    encoding: float = 0.0
    training: float = 0.0
    scoring: float = 0.0

    def plus(self, other: "Seconds") -> "Seconds":
        return Seconds(*map(sum, zip(self, other, strict=True)))


def estimate_time(
    plan: AblationPlan,
    model: CorefModel,
    pending: Sequence[Job],
    unread: Sequence[Document],
    unscored: Sequence[Document],
    workers: WorkerLayout,
) -> Seconds:
    """The time of the runs that start from `model`, with their warm starts.

    Args:
        pending: the runs that are not finished.
        unread: what the feature cache lacks.
        unscored: each text once for every run that is still to be tested on it.
    """
    torch.nn.Module.to(model, choose_device())
    window = plan.first_epoch((pending or plan.jobs)[0].config.schedule)[0][0]
    batch = window_batch(model, [window._replace(stop=min(window.stop, window.start + SAMPLE_WORDS))])

    def per_word(work: Callable[[], object], threads: int = workers.threads) -> float:
        return _time(work, threads) / len(batch.words)

    encoding = training = 0.0
    if unread and (cache := model.feature_cache):  # encoding has every core, and a run only its share
        encoding = per_word(partial(cache.encoder.features, batch.documents), torch.get_num_threads())
    reading = per_word(partial(model.link, batch.documents))
    for setting in plan.candidates:
        if runs := [job for job in pending if job.name == setting.name]:
            adversaries, schedule = setting.adversaries, runs[0].config.schedule
            objective = Objective(model.train(), adversaries.perturbers, 0.5, schedule.mention_weight)
            learning = per_word(partial(_learn, objective, batch, schedule.precision))
            learnt, read = _words_left(plan, runs, adversaries)
            training += learnt * learning + read * reading
    # Runs that share a GPU or a core only take turns.
    at_once = 1 if torch.accelerator.is_available() else min(workers.processes, torch.get_num_threads())
    seconds = Seconds(encoding * _words(unread), training / at_once, reading * _words(unscored) / at_once)

    if warm := [_warm_start(job) for job in pending if has_warm_start(job.config)]:
        train, dev = plan.splits["train"], plan.splits["dev"]
        twin = prepare_model(warm[0].config, warm[0].replicate.corpus, train)
        unread = twin.feature_cache.missing([*train, *dev]) if twin.feature_cache else []
        seconds = seconds.plus(estimate_time(plan, twin, warm, unread, [], workers))
    return seconds


def _learn(objective: Objective, batch: Batch, precision: str) -> None:
    half = {"bf16": torch.bfloat16, "fp16": torch.float16}.get(precision)
    with torch.autocast(batch.device.type, half, enabled=bool(half), cache_enabled=False):
        loss = objective(batch).total
    loss.backward()


def _warm_start(job: Job) -> Job:
    model = replace(job.config.model, tune_encoder=False)
    schedule = replace(job.config.schedule, epochs=job.config.schedule.frozen_epochs, max_steps=0)
    config = replace(job.config, model=model, schedule=schedule)
    return replace(job, config=config, run=Run(job.run.path / WARM_START))


def _words_left(plan: AblationPlan, runs: Sequence[Job], adversaries: AdversarySet) -> tuple[float, float]:
    """How many words one setting's runs have still to learn from, and how many only to read."""
    schedule = runs[0].config.schedule
    epoch = plan.first_epoch(schedule)
    done = sum(max((row["step"] for row in job.run.read_history()), default=0) for job in runs)
    steps = len(runs) * (schedule.max_steps or schedule.epochs * len(epoch)) - done
    learnt = sum(window.stop - window.start for step in epoch for window in step) / len(epoch)
    read = _words(plan.splits["dev"]) / (schedule.evaluate_every or len(epoch))
    if adversaries.augmentation and runs[0].run.path.name != WARM_START:  # that changes no text
        text = adversaries.augmentation.settings  # worst-of reads each copy, and consistency the clean one
        read += learnt * text.share * (text.choices * text.worst + bool(text.consistency))
    return steps * learnt, steps * read


def _time(work: Callable[[], object], threads: int) -> float:
    usual, seconds = torch.get_num_threads(), 0.0
    torch.set_num_threads(threads)
    try:
        with suppress(Exception, SystemExit):  # a faulty plugin is reported by its run
            work()  # the first pass is slow
            started = time.perf_counter()
            work()
            if torch.accelerator.is_available():
                torch.accelerator.synchronize()
            seconds = time.perf_counter() - started
    finally:
        torch.set_num_threads(usual)
    return seconds


def _words(documents: Iterable[Document]) -> int:
    return sum(len(document.words) for document in documents)
