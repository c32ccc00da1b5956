"""The training loop."""

import math
import time
from collections.abc import Sequence
from contextlib import nullcontext

import torch
from accelerate import Accelerator
from torch import Tensor

from ..document import Document
from ..errors import AdvcorefError
from ..model.coref import CorefModel
from ..registry import Lineup
from ..runs import Run
from .acceleration import largest_anywhere
from .checkpoint import Checkpoint, Position
from .config import TrainConfig
from .interrupts import Interrupted, held_signals
from .objective import Objective
from .observer import Observer, StepReport
from .optimiser import make_optimiser, set_learning_rate, trainable
from .preparation import cache_features
from .validation import validate
from .windows import Window, plan_epoch, window_batch

LOSSES = ("clean_loss", "adversarial_loss", "mention_loss")


class Trainer:
    def __init__(
        self,
        model: CorefModel,
        lineup: Lineup,
        config: TrainConfig,
        run: Run,
        accelerator: Accelerator,
        observer: Observer,
    ):
        self.model, self.lineup, self.config, self.schedule = model, lineup, config, config.schedule
        self.run, self.accelerator, self.observer = run, accelerator, observer
        objective = Objective(model.train(), lineup.perturber, config.alpha, self.schedule.mention_weight)
        self.objective, self.optimiser = accelerator.prepare(objective, make_optimiser(model, self.schedule))
        self.at = Position()
        self.best_weights: dict[str, Tensor] = {}
        self.saved_at = time.monotonic()

    def fit(self, train: Sequence[Document], dev: Sequence[Document]) -> Position:
        """Train from the run's checkpoint, if it has one, and leave the model at its best on dev."""
        schedule = self.schedule
        total = schedule.max_steps or schedule.epochs * len(self._plan(train))
        if self.run.checkpoint.exists():
            self._restore()
        elif self.config.init_from:
            self._evaluate(dev)

        at = self.at
        while at.step < total and not self._stalled():
            documents = self.lineup.rewrite(train, seed=self.config.seed, epoch=at.epoch)
            cache_features(self.model, documents, self.accelerator, self.observer)
            self._run_epoch(self._plan(documents), dev, total)

        self.model.load_state_dict(self.best_weights, strict=False)
        self.model.config.link_threshold = at.best["threshold"]
        return at

    def _run_epoch(self, steps: list[list[Window]], dev: Sequence[Document], total: int) -> None:
        at, schedule = self.at, self.schedule
        with held_signals() as signals:
            for windows in steps[at.steps_into_epoch :][: total - at.step]:
                self.step(windows, total)
                at.steps_into_epoch += 1
                epoch_over = at.steps_into_epoch == len(steps)
                due = at.step % schedule.evaluate_every == 0 if schedule.evaluate_every else epoch_over
                if evaluated := due or at.step == total:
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
        at.epoch, at.steps_into_epoch = at.epoch + 1, 0

    def step(self, windows: list[Window], total: int) -> None:
        """One update, of `total`. Every process gets all the windows, and takes its share."""
        started, accelerator, schedule, at = time.perf_counter(), self.accelerator, self.schedule, self.at
        passes = [windows[n : n + schedule.batch_size] for n in range(0, len(windows), schedule.batch_size)]
        passes = passes[accelerator.process_index :: accelerator.num_processes]
        scale = accelerator.scaler.get_scale() if accelerator.scaler else 1.0
        sums = torch.zeros(len(LOSSES), device=accelerator.device)
        for own in passes:
            with nullcontext() if own is passes[-1] else accelerator.no_sync(self.objective):
                loss, *parts = self.objective(window_batch(self.model, own), own[0].seed, at.step, scale)
                accelerator.backward(loss / len(passes))
            sums += torch.stack(parts)

        losses = dict(zip(LOSSES, accelerator.reduce(sums, "sum").tolist(), strict=True))
        norm = accelerator.clip_grad_norm_(self.model.parameters(), schedule.max_gradient_norm or math.inf)
        # A gradient scaler overflows now and then by design, and skips that step itself.
        self._check_finite(losses if accelerator.scaler else {**losses, "gradient": float(norm)}, windows)
        set_learning_rate(self.optimiser, schedule, at.step, total)
        self.optimiser.step()
        self.optimiser.zero_grad()

        words = sum(window.stop - window.start for window in windows)
        figures = {**losses, "words": words, "seconds": time.perf_counter() - started}
        at.count_step(figures)
        self.observer.stepped(StepReport(at.step, total, at.epoch + 1, **figures))

    def _check_finite(self, figures: dict[str, float], windows: list[Window]) -> None:
        for name, value in figures.items():
            if not math.isfinite(value):
                mend = "Lower schedule.learning_rate"
                if name == "adversarial_loss":
                    mend = f"The clean loss is finite, so check {self.lineup.name} and its eps"
                raise AdvcorefError(
                    f"The {name.replace('_', ' ')} is {value} at step {self.at.step + 1}, on "
                    f"{windows[0].document.doc_key}. {mend}. Nothing from this step was saved."
                )

    def _evaluate(self, dev: Sequence[Document]) -> None:
        scores = validate(self.model, dev, self.accelerator, tune_threshold=self.schedule.tune_threshold)
        row = self.at.add_row(scores)
        if self.at.best is row:
            self.best_weights = {name: p.detach().cpu().clone() for name, p in trainable(self.model).items()}
        self.accelerator.log(row, step=self.at.step)
        self.observer.evaluated(row)

    def _plan(self, documents: Sequence[Document]) -> list[list[Window]]:
        per_step = self.schedule.batch_size * self.schedule.accumulate * self.accelerator.num_processes
        steps = plan_epoch(
            documents, self.schedule, seed=self.config.seed, epoch=self.at.epoch, per_step=per_step
        )
        if not steps:
            raise AdvcorefError(f"The adversary {self.lineup.name} left no words to train on.")
        return steps

    def _stalled(self) -> bool:
        return 0 < self.schedule.patience <= self.at.evaluations_since_best

    def _save(self) -> None:
        if self.accelerator.is_main_process:
            self.at.scaler = self.accelerator.scaler.state_dict() if self.accelerator.scaler else {}
            weights = {name: parameter.detach() for name, parameter in trainable(self.model).items()}
            moments = self.optimiser.state_dict()["state"]
            Checkpoint(self.at, weights, self.best_weights, moments).save(self.run.checkpoint)
            self.run.write_history(self.at.history)
        self.saved_at = time.monotonic()

    def _restore(self) -> None:
        stored = Checkpoint.load(self.run.checkpoint)
        self.at, self.best_weights = stored.position, stored.best_weights
        self.model.load_state_dict(stored.weights, strict=False)
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": stored.moments})
        if self.accelerator.scaler:
            self.accelerator.scaler.load_state_dict(self.at.scaler)
