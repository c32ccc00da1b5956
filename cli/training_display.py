"""A run's progress on stderr: a live line on a terminal, and a plain one now and then in a log."""

import time
from collections import deque
from datetime import timedelta
from typing import Any, Self

from rich.progress import BarColumn, Progress, TextColumn

from advcoref.training.observer import Observer, StepReport

from .output import console

LOG_SECONDS = 30
RECENT_STEPS = 100


class TrainingDisplay(Observer):
    def __init__(self) -> None:
        self.screen = console(stderr=True)
        self.bar = Progress(
            TextColumn("{task.description}"),
            BarColumn(bar_width=None),
            TextColumn("{task.fields[detail]}"),
            console=self.screen,
            transient=True,
            refresh_per_second=2,
            disable=not self.screen.is_terminal,
        )
        self.task = self.bar.add_task("", detail="", visible=False)
        self.recent: deque[StepReport] = deque(maxlen=RECENT_STEPS)
        self.encoding_began = self.logged_at = 0.0

    def __enter__(self) -> Self:
        self.bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self.bar.disable:
            self.bar.stop()

    def encoding(self, done: int, total: int) -> None:
        detail = f"{done:,} of {total:,} words"
        if done:
            speed = done / (time.monotonic() - self.encoding_began)
            detail += f", {speed:,.0f} words/s, {_clock((total - done) / speed)} left"
        else:
            self.encoding_began = time.monotonic()
        self._show("Caching features", done, total, detail)

    def stepped(self, report: StepReport) -> None:
        self.recent.append(report)
        words, seconds, clean, adversarial = (
            sum(getattr(step, name) for step in self.recent)
            for name in ("words", "seconds", "clean_loss", "adversarial_loss")
        )
        left = _clock((report.total_steps - report.step) * seconds / len(self.recent))
        detail = f"{_losses(clean / words, adversarial / words, words / seconds)}, {left} left"
        self._show(f"Epoch {report.epoch}", report.step, report.total_steps, detail)

    def evaluated(self, row: dict[str, Any]) -> None:
        line = f"Before training: dev F1 {row['dev_f1']:.2f}"
        if row["step"]:
            losses = _losses(row["clean_loss"], row["adversarial_loss"], row["words_per_second"])
            line = f"Epoch {row['epoch']}, step {row['step']:,}: dev F1 {row['dev_f1']:.2f}, {losses}"
        self.screen.print(line, soft_wrap=True)

    def _show(self, label: str, done: int, total: int, detail: str) -> None:
        self.bar.update(
            self.task, description=label, completed=done, total=total, detail=detail, visible=True
        )
        if self.bar.disable and time.monotonic() - self.logged_at > LOG_SECONDS:
            self.logged_at = time.monotonic()
            self.screen.print(f"  {label} ({done / total:.0%}): {detail}", soft_wrap=True)


def _losses(clean: float, adversarial: float, speed: float) -> str:
    attacked = f", adversarial {adversarial:.4f}" if adversarial else ""
    return f"loss {clean:.4f}{attacked}, {speed:,.0f} words/s"


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
