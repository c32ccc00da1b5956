"""What `advcoref.stress` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.tables import Block, Table
from ..reports.scorecard import scorecard_blocks
from ..reports.scorecard_rows import FIGURES, scorecard_rows
from ..resolvers.llm.prompted import Cost
from ..robustness.results import Scorecard
from .outcome import Outcome

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class StressResult(Outcome):
    """What a stress test found.

    Attributes:
        scorecard: every figure, as in `scorecard.json`.
        files: those that were written under `out`.
        objections: a sentence for each reason why `max_drop` is not met.
        failures: a sentence for each resolver that failed on a test or on a document.
    """

    scorecard: Scorecard
    files: Sequence[Path]
    objections: Sequence[str]
    failures: Sequence[str]

    @property
    def passed(self) -> bool:
        """Whether the command's exit status would be 0."""
        return not (self.objections or self.failures)

    def blocks(self) -> list[Block]:
        return scorecard_blocks(self.scorecard)

    def to_json(self) -> dict[str, Any]:
        return self.scorecard.to_json()

    def rows(self) -> list[dict[str, Any]]:
        """Those of `scorecard.csv`."""
        return list(scorecard_rows(self.scorecard))

    def to_pandas(self) -> "DataFrame":
        return super().to_pandas().astype(dict.fromkeys(FIGURES, float))


@dataclass(frozen=True, repr=False)
class ExportedTests(Outcome):
    """The file of each test, by the test's name. Tests of the same text share one."""

    files: Mapping[str, Path]

    def blocks(self) -> list[Block]:
        first = next(iter(self.files.values()))
        answers = "`Entity=` to MISC" if first.suffix == ".conllu" else "`clusters` to each record"
        count = len(set(self.files.values()))
        return [
            f"Wrote {count} file(s) to {first.parent}. Add {answers}, and keep the names.",
            "Then give this command again, with predictions:DIR in place of --export.",
        ]

    def to_json(self) -> dict[str, Any]:
        return {"files": {test: str(path) for test, path in self.files.items()}}

    def rows(self) -> list[dict[str, Any]]:
        return [{"test": test, "file": path} for test, path in self.files.items()]


@dataclass(frozen=True, repr=False)
class RequestCosts(Outcome):
    """What each `llm:` resolver would be sent, by its name."""

    costs: Mapping[str, Cost]

    def blocks(self) -> list[Block]:
        header = ["Resolver", "Requests", "Stored replies", "Tokens in", "Tokens out"]
        return [
            Table("What this call would send", header, ([name, *cost] for name, cost in self.costs.items())),
            "Nothing was sent. The tokens are estimates, and leave out any that a model spends on reasoning.",
        ]

    def to_json(self) -> dict[str, Any]:
        return {name: cost._asdict() for name, cost in self.costs.items()}

    def rows(self) -> list[dict[str, Any]]:
        return [{"resolver": name, **cost._asdict()} for name, cost in self.costs.items()]
