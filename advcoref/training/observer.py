"""What a display may follow of a run."""

from typing import Any, NamedTuple


class StepReport(NamedTuple):
    step: int
    total_steps: int
    epoch: int  # from 1
    words: float
    seconds: float
    clean_loss: float  # summed over the step's words
    adversarial_loss: float
    mention_loss: float


class Observer:
    """Ignores everything. Only the main process's observer is called."""

    def encoding(self, done: int, total: int) -> None:
        """The frozen encoder has read `done` of the `total` words that the cache lacked."""

    def stepped(self, report: StepReport) -> None: ...

    def evaluated(self, row: dict[str, Any]) -> None:
        """`row` has just joined the history."""
