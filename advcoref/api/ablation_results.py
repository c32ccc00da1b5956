"""What `advcoref.ablate` returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from ..core.errors import AdvcorefError
from ..core.tables import Block
from ..reports.ablation import ablation_blocks, figure_rows, plan_blocks
from ..studies.analysis.summary import Summary
from ..studies.running.ablation import Ablation, Forecast
from .outcome import Outcome


@dataclass(frozen=True)
class CorpusAblation:
    """What became of the ablation on one training corpus."""

    corpus: str
    folder: Path
    runs: list[dict[str, Any]]  # each one's `name`, `seed`, `fold`, `run` (its folder) and `finished`
    failures: dict[str, str]  # why each run failed, by its arm, seed and fold
    forecast: Forecast | None = None  # only after a dry run
    summary: Summary | None = None  # its `ablation.json`. A dry run and a shard have none
    files: list[str] = field(default_factory=list)  # those written in `folder`, beside the runs

    @classmethod
    def of(cls, ablation: Ablation, **fields: Any) -> Self:
        runs = [
            {"name": job.name, **job.replicate.numbers, "run": str(job.run.path), "finished": job.finished}
            for job in ablation.jobs
        ]
        return cls(ablation.plan.corpus.name, ablation.plan.folder, runs, ablation.failures, **fields)

    def to_json(self) -> dict[str, Any]:
        if self.summary:
            return {**self.summary.to_json(), "folder": str(self.folder)}
        planned = {"folder": str(self.folder), "runs": self.runs}
        if self.forecast:
            return planned | {"jobs": self.forecast.processes, "seconds": self.forecast.seconds._asdict()}
        return planned | {"failed": self.failures}

    def blocks(self) -> list[Block]:
        if self.summary:
            return ablation_blocks(self.summary)
        if self.forecast:
            return plan_blocks(self.forecast)
        finished = len(self.runs) - len(self.failures)
        return [
            f"Finished {finished} of this shard's {len(self.runs)} runs, in {self.folder}.",
            "Once all shards are done, leave out --shard, and add --merge for each other machine's folder.",
        ]


@dataclass(frozen=True, repr=False)
class AblationResult(Outcome):
    """What `ablate` gives.

    Attributes:
        ablations: one for each training corpus. Only a study's `corpora` make several.
    """

    ablations: list[CorpusAblation]

    @property
    def folder(self) -> Path:
        """The folder that holds the tables and the runs, or a folder of those for each corpus."""
        first, *others = self.ablations
        return first.folder.parent if others else first.folder

    @property
    def summary(self) -> Summary:
        """Every figure and verdict, as `ablation.json` holds them."""
        first, *others = self.ablations
        if others:
            raise AdvcorefError("This study has several corpora. Each of its `ablations` has a summary.")
        if not first.summary:
            raise AdvcorefError("A dry run or a shard has no summary.")
        return first.summary

    @property
    def failed(self) -> bool:
        """Whether any run failed."""
        return any(ablation.failures for ablation in self.ablations)

    def to_json(self) -> dict[str, Any]:
        """What `advcoref ablate --json` prints."""
        reports = [ablation.to_json() for ablation in self.ablations]
        return reports[0] if len(reports) == 1 else {"ablations": reports}

    def rows(self) -> list[dict[str, Any]]:
        """The rows of `tables.csv`, or of a dry run or a shard a row for each run, with `trained_on`."""
        return [
            {"trained_on": ablation.corpus, **row}
            for ablation in self.ablations
            for row in (figure_rows(ablation.summary) if ablation.summary else ablation.runs)
        ]

    def blocks(self) -> list[Block]:
        return [block for ablation in self.ablations for block in ablation.blocks()]
