"""Where a run stands, and the one file from which it can go on."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from ..core.errors import AdvcorefError, DataError
from ..core.files import check_version, replacing
from ..model.upgrade import upgraded_name

FORMAT_VERSION = (
    2  # version 1 had other names for weights, numbered their moments, and had no adversary's state
)


@dataclass
class TrainingState:
    step: int = 0
    epoch: int = 0
    steps_into_epoch: int = 0
    seconds: float = 0.0  # spent on steps
    since_evaluation: dict[str, float] = field(default_factory=dict)  # sums of losses, words and seconds
    history: list[dict[str, Any]] = field(default_factory=list)
    skipped_steps: int = 0  # by the gradient scaler
    scaler: dict[str, Any] = field(default_factory=dict)

    def add_figures(self, figures: dict[str, float]) -> None:
        """Count one step's losses, words and seconds."""
        self.seconds += figures["seconds"]
        for name, value in figures.items():
            self.since_evaluation[name] = self.since_evaluation.get(name, 0) + value

    def add_row(self, scores: dict[str, Any]) -> dict[str, Any]:
        """Add an evaluation to the history, with the losses a word and the speed since the last one."""
        sums, self.since_evaluation = self.since_evaluation, {}
        row = {"step": self.step, "epoch": self.epoch + (self.step > 0), "seconds": self.seconds, **scores}
        if sums:
            words, seconds = sums.pop("words"), sums.pop("seconds")
            row |= {name: total / words for name, total in sums.items()}
            row["words_per_second"] = words / seconds
        self.history.append(row)
        return row

    @property
    def best(self) -> dict[str, Any]:
        """The earliest row of the history with the highest dev F1."""
        return max(self.history, key=lambda row: row["dev_f1"])

    @property
    def evaluations_since_best(self) -> int:
        return len(self.history) - 1 - self.history.index(self.best) if self.history else 0


@dataclass
class Checkpoint:
    """Frozen weights are left out: resuming loads them again, and checks that they are the same."""

    state: TrainingState
    weights: dict[str, Tensor]
    best_weights: dict[str, Tensor]
    moments: dict[str, dict[str, Tensor]]  # the optimiser's state, by the name of its weight
    adversary_states: dict[str, Tensor] = field(default_factory=dict)  # see `AdversaryStates.named`

    def save(self, path: Path) -> None:
        groups = {"weights": self.weights, "best": self.best_weights, "adversaries": self.adversary_states}
        groups |= self.moments
        tensors = {
            f"{group}/{name}": value for group, named in groups.items() for name, value in named.items()
        }
        if not all(torch.isfinite(weight).all() for weight in self.weights.values()):
            raise AdvcorefError("The weights are no longer finite. Train again at a lower learning_rate.")
        metadata = {"format_version": str(FORMAT_VERSION), "position": json.dumps(asdict(self.state))}
        with replacing(path) as scratch:
            try:
                save_file(tensors, scratch, metadata)
            except SafetensorError as error:
                raise OSError(str(error)) from error

    @classmethod
    def load(cls, path: Path, version_1_order: Sequence[str] = ()) -> "Checkpoint":
        """`version_1_order` names the weights whose moments that version numbered."""
        groups: dict[str, dict[str, Tensor]] = {"weights": {}, "best": {}, "adversaries": {}}
        try:
            with safe_open(path, "pt") as stored:
                check_version(int(stored.metadata()["format_version"]), FORMAT_VERSION, path)
                state = TrainingState(**json.loads(stored.metadata()["position"]))
                for key in stored.offset_keys():
                    group, _, name = key.partition("/")
                    if group.isdigit():
                        group = version_1_order[int(group)]
                    elif group in ("weights", "best"):
                        name = upgraded_name(name)
                    groups.setdefault(group, {})[name] = stored.get_tensor(key).clone()
        except (SafetensorError, LookupError, TypeError, ValueError) as error:
            raise DataError(f"is damaged ({error}). Remove it to train from the start.", path) from error
        weights, best, states = (groups.pop(name) for name in ("weights", "best", "adversaries"))
        return cls(state, weights, best, groups, states)
