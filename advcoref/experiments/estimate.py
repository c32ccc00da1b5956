"""How long an ablation will take, from a few passes timed on this machine."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, product

import torch

from ..adversary import Adversary
from ..document import Document
from ..model.coref import CorefModel
from ..model.excerpts import excerpt, pack
from ..training.objective import Objective
from ..training.windows import Window, plan_epoch, window_batch
from .plan import Job, Plan
from .suite import Suite
from .workers import Crew

SAMPLE_WORDS = 500
EPOCHS_AHEAD = 20  # whose rewritten text is encoded before training starts


@dataclass(frozen=True)
class Estimate:
    """In seconds."""

    encoding: float
    training: float
    scoring: float


def estimate_time(
    plan: Plan, suite: Suite, model: CorefModel, unread: Sequence[Document], crew: Crew, loading: float
) -> Estimate:
    """`unread` is what the feature cache lacks, and `loading` is how long a model takes to load."""
    pending = [job for job in plan.jobs if not job.finished]
    unscored = [suite.missing(job.run) for arm in plan.arms for job in plan.jobs_of(arm[0])]
    if not pending and not any(unscored):
        return Estimate(0, 0, 0)
    torch.nn.Module.to(model, torch.accelerator.current_accelerator(check_available=True) or "cpu")
    steps = _first_epoch(plan)
    short = [w._replace(stop=min(w.stop, w.start + SAMPLE_WORDS)) for w in chain.from_iterable(steps)]
    sample = next(pack(short, lambda window: window.stop - window.start, 2 * SAMPLE_WORDS))
    size, batches = _length(sample), [window_batch(model, [window]) for window in sample]

    encoding = 0.0
    if model.feature_cache and unread:
        pieces = [excerpt(window.document, window.start, window.stop) for window in sample]
        encoding = _seconds(model.feature_cache.transformer.features, [pieces]) / size * _words(unread)
    with torch.no_grad():
        _seconds(model.train(False), batches)  # the first pass is slow
        reading = _seconds(model, batches) / size
    scoring = sum(
        loading + reading * _words({t for trial in own for t in trial.texts}) for own in unscored if own
    )

    def learning(adversary: Adversary | None) -> float:
        objective = Objective(model.train(), adversary, 0.5, plan.jobs[0].config.schedule.mention_weight)
        with suppress(Exception, SystemExit):  # a plugin's fault is for its own run to report
            return _seconds(lambda batch: objective(batch).total.backward(), batches) / size
        return 0.0

    cores = torch.get_num_threads()
    speeds: dict[str, float] = {}
    torch.set_num_threads(crew.threads)
    try:
        learning(None)
        for arm in plan.arms:  # eps and alpha don't change the cost of a step
            speeds |= dict.fromkeys([candidate.name for candidate in arm], learning(arm[0].lineup.perturber))
    finally:
        torch.set_num_threads(cores)
    runs = [loading + _run_seconds(job, plan, steps, speeds[job.name], reading) for job in pending]
    return Estimate(encoding, _side_by_side(runs, min(crew.processes, cores)), scoring)


def unread_texts(plan: Plan, suite: Suite, model: CorefModel) -> list[Document]:
    """What the runs and the tests will ask a frozen encoder for, and its cache lacks."""
    if not model.feature_cache:
        return []
    texts = [text for trial in suite.trials if _is_needed(trial.key, plan, suite) for text in trial.texts]
    pending, schedule = [job for job in plan.jobs if not job.finished], plan.jobs[0].config.schedule
    epochs = math.ceil(schedule.max_steps / len(_first_epoch(plan))) or schedule.epochs
    lineups = {candidate.name: candidate.lineup for candidate in plan.candidates}
    distinct = {text.sentences: text for text in chain(texts, *(plan.splits.values() if pending else ()))}
    for job, epoch in product(pending, range(min(epochs, EPOCHS_AHEAD))):
        with suppress(Exception, SystemExit):  # as above
            rewritten = lineups[job.name].rewrite(plan.splits["train"], seed=job.config.seed, epoch=epoch)
            distinct |= {text.sentences: text for text in rewritten}
    return model.feature_cache.missing(distinct.values())


def _is_needed(key: str, plan: Plan, suite: Suite) -> bool:
    """Only the candidate that an arm chooses is ever scored."""
    return any(
        all(any(t.key == key for job in plan.jobs_of(c) for t in suite.missing(job.run)) for c in arm)
        for arm in plan.arms
    )


def _first_epoch(plan: Plan) -> list[list[Window]]:
    schedule = plan.jobs[0].config.schedule
    per_step = schedule.batch_size * schedule.accumulate
    return plan_epoch(plan.splits["train"], schedule, seed=0, epoch=0, per_step=per_step)


def _run_seconds(job: Job, plan: Plan, epoch: list[list[Window]], learning: float, reading: float) -> float:
    schedule = job.config.schedule
    done = max((row["step"] for row in job.run.read_history()), default=0)
    steps = (schedule.max_steps or schedule.epochs * len(epoch)) - done
    evaluations = math.ceil(steps / (schedule.evaluate_every or len(epoch)))
    read = (evaluations + 1) * _words(plan.splits["dev"]) + _words(plan.splits["test"])
    return float(steps * _length(chain.from_iterable(epoch)) / len(epoch) * learning + read * reading)


def _side_by_side(runs: Sequence[float], processes: int) -> float:
    ends = [0.0] * processes
    for seconds in runs:
        ends[ends.index(min(ends))] += seconds
    return max(ends)


def _seconds(work: Callable[..., object], inputs: Iterable[object]) -> float:
    started = time.perf_counter()
    for one in inputs:
        work(one)
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter() - started


def _length(windows: Iterable[Window]) -> int:
    return sum(window.stop - window.start for window in windows)


def _words(documents: Iterable[Document]) -> int:
    return sum(len(document.words) for document in documents)
