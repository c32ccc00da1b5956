"""The base of the tasks whose figures are all ratios of counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...scoring.ratios import Floats
from ..task import Task


@dataclass(frozen=True, eq=False)
class CountTally:
    counts: Floats  # [items, columns]
    problems: Mapping[str, int] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        """A string of numbers for each column, so that indented JSON stays small."""
        columns = [" ".join(str(x).removesuffix(".0") for x in column) for column in self.counts.T.tolist()]
        return {"columns": columns, "problems": dict(self.problems)}


class CountedTask(Task):
    def read_tally(self, stored: Mapping[str, Any]) -> CountTally:
        return CountTally(
            np.array([column.split() for column in stored["columns"]], dtype=float).T, stored["problems"]
        )

    def counts(self, tally: CountTally) -> Floats:
        return tally.counts

    def scores(self, tally: CountTally) -> dict[str, Any]:
        return {**super().scores(tally), self.unit: len(tally.counts), "problems": dict(tally.problems)}
