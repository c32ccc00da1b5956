"""Checks on the arguments of the commands' functions. A message names the argument by its flag."""

import math
from collections.abc import Callable, Mapping
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from ..core.errors import AdvcorefError, unknown
from ..evaluation.gap_rules import GapRule
from ..resolvers.exchange import Format
from ..scoring.corefud import Match

AnyPath = str | PathLike[str]

FLAGS = {"singletons": "no-singletons", "rates": "rate", "cluster_options": "cluster-option"}
RANGES = {
    "seed": (0, math.inf),
    "epoch": (0, math.inf),
    "jobs": (1, math.inf),
    "seeds": (1, 100),
    "timeout": (0.001, 10**6),
}
FINITE = ("threshold", "max_drop")
CHOICES = {"match": get_args(Match), "gap_rule": get_args(GapRule), "export_format": get_args(Format)}


class Arguments:
    """Those of one call of `function`, from its `locals()`. A value that its flag cannot take is refused."""

    def __init__(self, function: Callable[..., object], values: Mapping[str, Any]):
        self._defaults, self._values = function.__kwdefaults__ or {}, dict(values)
        for name, value in self._values.items():
            is_number = isinstance(value, Real)
            if name in RANGES and is_number and not RANGES[name][0] <= value <= RANGES[name][1]:
                self.refuse(name, "must be from {} to {}, not {}".format(*RANGES[name], value))
            if name in FINITE and is_number and not math.isfinite(value):
                self.refuse(name, f"must be a finite number, not {value}")
            if name in CHOICES and value not in (self._defaults[name], *CHOICES[name]):
                raise unknown(name, str(value), CHOICES[name])

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def refuse(self, names: str, reason: str) -> None:
        """An option that would change nothing is a mistake, and is not ignored. Spaces part the `names`."""
        for name in names.split():
            if self[name] not in (self._defaults[name], (), [], {}):
                raise AdvcorefError(f"--{FLAGS.get(name, name.replace('_', '-'))} {reason}.")


def as_path(path: AnyPath | None) -> Path | None:
    """No shell expands a `~` that is written in Python."""
    return Path(path).expanduser() if path else None
