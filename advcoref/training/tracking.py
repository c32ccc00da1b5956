"""What `--track` sends to TensorBoard, Weights & Biases and accelerate's other trackers."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from accelerate import Accelerator

from ..adversarial.sets import AdversarySet
from ..core.files import json_hash
from ..core.plugins import short_name
from ..core.runs import Record, Run
from .observer import Observer, StepReport

PROJECT = "advcoref"
STEPS_BETWEEN_LOGS = 10

Hyperparameters = dict[str, bool | int | float | str]  # TensorBoard takes nothing else


@contextmanager
def tracking(
    accelerator: Accelerator, run: Run, record: Record, adversaries: AdversarySet, group: str | None
) -> Iterator[None]:
    """Open the run in each of its trackers, under its folder's name. `group` is its ablation's name."""
    try:
        if accelerator.log_with and accelerator.is_main_process:
            name = run.path.resolve().name
            settings = hyperparameters(record, adversaries) | ({"group": group} if group else {})
            (logs := run.path / "logs").mkdir(exist_ok=True)
            same_on_resuming = json_hash([name, record.started])[:16]
            wandb = {"name": name, "group": group, "dir": logs, "id": same_on_resuming, "resume": "allow"}
            accelerator.init_trackers(PROJECT, init_kwargs={"wandb": wandb, "mlflow": {"run_name": name}})
            for tracker in accelerator.trackers:
                if tracker.name == "tensorboard":
                    _describe_to_tensorboard(tracker.tracker, settings | {"name": name})
                else:
                    tracker.store_init_configuration(settings)
        yield
    finally:
        for tracker in accelerator.trackers:
            tracker.finish()


def hyperparameters(record: Record, adversaries: AdversarySet) -> Hyperparameters:
    """Every setting, flat. The adversaries' are `eps`, `norm` and so on, and also `fgsm-span.eps`."""
    settings = dict(record.config)
    flat = {**settings.pop("model"), **settings.pop("schedule"), **settings, "adversary": adversaries.name}
    for name, member in adversaries.members:
        for setting, value in asdict(member).items():
            flat[f"{short_name(name)}.{setting}"] = value
            if member in adversaries.perturbers:
                flat.setdefault(setting, value)
    return {name: value if isinstance(value, int | float) else str(value) for name, value in flat.items()}


def _describe_to_tensorboard(writer: Any, settings: Hyperparameters) -> None:
    """accelerate would put them in a run of their own, where the HParams tab has no scores beside them."""
    from torch.utils.tensorboard.summary import hparams

    # With no list of columns beside this, TensorBoard shows every setting that any of the runs has.
    _, session_start, _ = hparams(settings, {})
    writer.file_writer.add_summary(session_start)


def log_scores(accelerator: Accelerator, split: str, figures: Mapping[str, float | None], step: int) -> None:
    named = {f"{split}/{name}": value for name, value in figures.items() if value is not None}
    accelerator.log(named, step=step)


class LossTracker(Observer):
    """Logs the losses of every few steps, for each word, and passes everything on to `display`."""

    def __init__(self, accelerator: Accelerator, display: Observer):
        self.accelerator, self.display = accelerator, display
        self.unlogged: list[StepReport] = []

    def encoding(self, done: int, total: int) -> None:
        self.display.encoding(done, total)

    def evaluated(self, row: dict[str, Any]) -> None:
        self.display.evaluated(row)

    def stepped(self, report: StepReport) -> None:
        self.display.stepped(report)
        self.unlogged.append(report)
        if report.step % STEPS_BETWEEN_LOGS == 0 or report.step == report.total_steps:
            words = sum(step.words for step in self.unlogged)
            losses = {
                name: sum(getattr(step, name) for step in self.unlogged) / words
                for name in StepReport._fields
                if name.endswith("_loss")
            }
            log_scores(self.accelerator, "train", losses, report.step)
            self.unlogged.clear()
