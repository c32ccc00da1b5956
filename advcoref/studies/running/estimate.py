"""Roughly how long an ablation will take, from a few passes timed on this machine."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import torch

from ...adversarial.sets import AdversarySet
from ...core.document import Document
from ...model.coref import CorefModel
from ...model.devices import choose_device
from ...training.objective import Objective
from ...training.windows import window_batch
from ..design.jobs import AblationPlan, Job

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
) -> Estimate:
    """The sample uses every core, as the runs together will.

    Args:
        unread: what the feature cache lacks.
        unscored: each text once for every run that is still to be tested on it.
    """
    torch.nn.Module.to(model, choose_device())
    schedule, epoch = plan.jobs[0].config.schedule, plan.first_epoch
    window = epoch[0][0]
    batch = window_batch(model, [window._replace(stop=min(window.stop, window.start + SAMPLE_WORDS))])

    def per_word(work: Callable[[], object]) -> float:
        with suppress(Exception, SystemExit):  # a plugin's fault is for its own run to report
            work()  # the first pass is slow
            started = time.perf_counter()
            work()
            if torch.accelerator.is_available():
                torch.accelerator.synchronize()
            return (time.perf_counter() - started) / len(batch.words)
        return 0.0

    cache, training = model.feature_cache, 0.0
    encoding = per_word(lambda: cache.transformer.features(batch.documents)) if cache and unread else 0.0
    reading = per_word(lambda: model.link(batch.documents))
    step_words = sum(part.stop - part.start for step in epoch for part in step) / len(epoch)
    for arm in plan.arms:  # eps and alpha don't change the cost of a step
        jobs = [job for setting in arm for job in pending if job.name == setting.name]
        done = sum(max((row["step"] for row in job.run.read_history()), default=0) for job in jobs)
        if steps := len(jobs) * (schedule.max_steps or schedule.epochs * len(epoch)) - done:
            adversaries = arm[0].adversaries
            objective = Objective(model.train(), adversaries.perturber, 0.5, schedule.mention_weight)
            learning = per_word(lambda objective=objective: objective(batch).total.backward())  # type: ignore[misc]
            training += steps * step_words * (learning + reading * _extra_passes(adversaries))
            training += steps / (schedule.evaluate_every or len(epoch)) * reading * _words(plan.splits["dev"])
    return Estimate(encoding * _words(unread), training, reading * _words(unscored))


def _extra_passes(adversaries: AdversarySet) -> float:
    """A step's forward passes over other text: each copy for worst-of, the clean one for consistency."""
    if not adversaries.augmentation:
        return 0.0
    settings = adversaries.augmentation.settings
    return settings.share * (settings.choices * settings.worst + bool(settings.consistency))


def _words(documents: Iterable[Document]) -> int:
    return sum(len(document.words) for document in documents)
