"""The training loop."""

import math
import time
from collections import ChainMap
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object
from torch import Tensor

from ..adversarial.sets import AdversarySet
from ..core.document import Document
from ..core.errors import AdvcorefError
from ..core.runs import Run
from ..model.coref import CorefModel
from ..network.batching import batching_for
from .acceleration import largest_anywhere
from .checkpoint import Checkpoint, TrainingState
from .config import TrainConfig
from .interrupts import Interrupted, held_signals
from .objective import Objective
from .observer import Observer, StepReport
from .optimiser import make_optimiser, optimised_names, set_learning_rate, trainable, version_1_order
from .preparation import cache_features
from .validation import validate
from .variants import WindowVariants
from .windows import Window, plan_epoch, window_batch

LOSSES = ("clean_loss", "adversarial_loss", "mention_loss")


class TakenStep(NamedTuple):
    """A step that the device may still be working on."""

    number: int
    total: int
    windows: list[Window]
    seconds: float  # spent on the host
    figures: Tensor  # each of LOSSES, and then the gradient's norm


class Trainer:
    def __init__(
        self,
        model: CorefModel,
        adversaries: AdversarySet,
        config: TrainConfig,
        run: Run,
        accelerator: Accelerator,
        observer: Observer,
    ):
        self.model, self.adversaries, self.config, self.schedule = model, adversaries, config, config.schedule
        self.run, self.accelerator, self.observer = run, accelerator, observer
        objective = Objective(
            model.train(), adversaries.perturbers, config.alpha, self.schedule.mention_weight
        )
        self.adversary_states = objective.memory
        self.objective, self.optimiser = accelerator.prepare(objective, make_optimiser(model, self.schedule))
        self.state = TrainingState()
        self.variants: WindowVariants | None = None
        self.best_weights: dict[str, Tensor] = {}
        self.saved_at = time.monotonic()
        self._unread: list[TakenStep] = []

    @property
    def is_text_fresh(self) -> bool:
        """Whether each epoch's text is new, and so is never cached."""
        return bool(self.adversaries.augmentation and self.adversaries.augmentation.is_fresh)

    def fit(
        self, train: Sequence[Document], dev: Sequence[Document], *, score_first: bool = False
    ) -> TrainingState:
        """Train from the run's checkpoint, if it has one, and leave the model at its best on dev.

        With `score_first`, the model as it is now counts as a candidate for the best.
        """
        schedule, seed, augmentation = self.schedule, self.config.seed, self.adversaries.augmentation
        total = schedule.max_steps or schedule.epochs * len(self._plan(train))
        if self.run.checkpoint.exists():
            self._restore()
        elif score_first:
            self._evaluate(dev)

        state = self.state
        while state.step < total and not self._stalled():
            documents = self.adversaries.rewrite(train, seed=seed, epoch=state.epoch)
            if augmentation and augmentation.is_by_window:
                self.variants = WindowVariants(self.model, augmentation, train, seed, state.epoch)
            if not self.is_text_fresh:
                texts = [*documents, *(self.variants.texts if self.variants else ())]
                cache_features(self.model, texts, self.accelerator, self.observer)
            self._run_epoch(self._plan(documents), dev, total)

        self.model.load_state_dict(self.best_weights, strict=False)
        self.model.config.link_threshold = state.best["threshold"]
        return state

    def _run_epoch(self, steps: list[list[Window]], dev: Sequence[Document], total: int) -> None:
        state, schedule = self.state, self.schedule
        with held_signals() as signals:
            for windows in steps[state.steps_into_epoch :][: total - state.step]:
                self.step(windows, total)
                state.steps_into_epoch += 1
                epoch_over = state.steps_into_epoch == len(steps)
                due = state.step % schedule.evaluate_every == 0 if schedule.evaluate_every else epoch_over
                if evaluated := due or state.step == total:
                    self._evaluate(dev)
                signal_number = largest_anywhere(self.accelerator, max(signals, default=0))
                overdue = time.monotonic() - self.saved_at > schedule.checkpoint_seconds
                if evaluated or signal_number or overdue:
                    self._save()
                if signal_number:
                    raise Interrupted(signal_number)
                if self._stalled():
                    return
            if signal_number := largest_anywhere(self.accelerator, max(signals, default=0)):  # while saving
                raise Interrupted(signal_number)
        self.read_steps()
        state.epoch, state.steps_into_epoch = state.epoch + 1, 0

    def step(self, windows: list[Window], total: int) -> None:
        """Make one of `total` updates. Every process is given all the windows, and trains on its share."""
        started = time.perf_counter()
        accelerator, schedule, state = self.accelerator, self.schedule, self.state
        passes = [windows[n : n + schedule.batch_size] for n in range(0, len(windows), schedule.batch_size)]
        passes = passes[accelerator.process_index :: accelerator.num_processes]
        scale = accelerator.scaler.get_scale() if accelerator.scaler else 1.0
        sums = torch.zeros(len(LOSSES), device=accelerator.device)
        for pass_windows in passes:
            with nullcontext() if pass_windows is passes[-1] else accelerator.no_sync(self.objective):
                chosen, pairs = self.variants.choose(pass_windows) if self.variants else (pass_windows, None)
                batch = window_batch(self.model, chosen, cached=not self.is_text_fresh)
                loss, *parts = self.objective(
                    batch, pass_windows[0].seed, pairs, step=state.step, total_steps=total, loss_scale=scale
                )
                accelerator.backward(loss / len(passes))
            sums += torch.stack(parts)

        norm = accelerator.clip_grad_norm_(self.model.parameters(), schedule.max_gradient_norm or math.inf)
        set_learning_rate(self.optimiser, schedule, state.step - state.skipped_steps, total)
        self.optimiser.step()
        # accelerate cannot see a fused optimiser skip a step, but the scale falls whenever it does.
        state.skipped_steps += bool(accelerator.scaler and accelerator.scaler.get_scale() < scale)
        self.optimiser.zero_grad()

        if not state.step:
            self.adversary_states.check()
        state.step += 1
        figures = torch.cat([accelerator.reduce(sums, "sum"), norm[None].to(sums)])
        self._unread.append(TakenStep(state.step, total, windows, time.perf_counter() - started, figures))
        if len(self._unread) >= batching_for(accelerator.device).steps:
            self.read_steps()

    def read_steps(self) -> None:
        """Wait for the device, then check, count and report the steps that were taken since the last call."""
        taken, self._unread, started = self._unread, [], time.perf_counter()
        rows = torch.stack([step.figures for step in taken]).tolist() if taken else []
        waited = time.perf_counter() - started
        for step, (*sums, norm) in zip(taken, rows, strict=True):
            losses = dict(zip(LOSSES, sums, strict=True))
            # A gradient scaler overflows now and then by design, and skips that step itself.
            self._check_finite(losses if self.accelerator.scaler else {**losses, "gradient": norm}, step)
            words = sum(window.stop - window.start for window in step.windows)
            figures = {**losses, "words": words, "seconds": step.seconds + waited / len(taken)}
            self.state.add_figures(figures)
            self.observer.stepped(StepReport(step.number, step.total, self.state.epoch + 1, **figures))

    def _check_finite(self, figures: dict[str, float], step: TakenStep) -> None:
        for name, value in figures.items():
            if not math.isfinite(value):
                advice = "Lower schedule.learning_rate"
                if name == "adversarial_loss":
                    advice = f"The clean loss is finite, so check {self.adversaries.name} and its eps"
                raise AdvcorefError(
                    f"The {name.replace('_', ' ')} is {value} at step {step.number}, on "
                    f"{step.windows[0].document.doc_key}. {advice}. Nothing from this step was saved."
                )

    def _evaluate(self, dev: Sequence[Document]) -> None:
        self.read_steps()
        scores = validate(self.model, dev, self.accelerator, tune_threshold=self.schedule.tune_threshold)
        row = self.state.add_row(scores)
        if self.state.best is row:
            self.best_weights = {name: p.detach().cpu().clone() for name, p in trainable(self.model).items()}
        if self.config.trackers:
            self.accelerator.log(row, step=self.state.step)
        self.observer.evaluated(row)

    def _plan(self, documents: Sequence[Document]) -> list[list[Window]]:
        per_step = self.schedule.batch_size * self.schedule.accumulate * self.accelerator.num_processes
        steps = plan_epoch(
            documents, self.schedule, seed=self.config.seed, epoch=self.state.epoch, per_step=per_step
        )
        if not steps:
            raise AdvcorefError(f"The adversary {self.adversaries.name} left no words to train on.")
        return steps

    def _stalled(self) -> bool:
        return 0 < self.schedule.patience <= self.state.evaluations_since_best

    def _save(self) -> None:
        self.read_steps()
        states = gather_object([self.adversary_states.named(self.accelerator.process_index)])
        if self.accelerator.is_main_process:
            self.state.scaler = self.accelerator.scaler.state_dict() if self.accelerator.scaler else {}
            weights = {name: parameter.detach() for name, parameter in trainable(self.model).items()}
            names = optimised_names(self.model, self.optimiser)
            moments = {names[index]: state for index, state in self.optimiser.state_dict()["state"].items()}
            Checkpoint(self.state, weights, self.best_weights, moments, dict(ChainMap(*states))).save(
                self.run.checkpoint
            )
            self.run.write_history(self.state.history)
        self.saved_at = time.monotonic()

    def _restore(self) -> None:
        names = optimised_names(self.model, self.optimiser)
        stored = Checkpoint.load(self.run.checkpoint, version_1_order(self.model, self.schedule))
        self.state, self.best_weights = stored.state, stored.best_weights
        self.model.load_state_dict(stored.weights, strict=False)
        moments = {index: stored.moments[name] for index, name in enumerate(names) if name in stored.moments}
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": moments})
        states = {name: value.to(self.accelerator.device) for name, value in stored.adversary_states.items()}
        self.adversary_states.restore(states, self.accelerator.process_index)
        if self.accelerator.scaler:
            self.accelerator.scaler.load_state_dict(self.state.scaler)
