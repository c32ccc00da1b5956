"""Divides an ablation's runs among machines, and gathers them again."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ...core.errors import AdvcorefError
from ...core.files import PARTIAL
from ...core.runs import Run
from ..design.jobs import Job

Item = TypeVar("Item")


@dataclass(frozen=True)
class Shard:
    """One of `shards` parts, counted from 1."""

    number: int
    shards: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        parts = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text.strip())
        if not (parts and 1 <= int(parts[1]) <= int(parts[2])):
            raise AdvcorefError(f"--shard takes I/N, with I from 1 to N, as in 2/4. It cannot be {text!r}.")
        return cls(int(parts[1]), int(parts[2]))

    def of(self, jobs: Sequence[Item]) -> Sequence[Item]:
        """This shard's slice. Paired runs are neighbours, so most pairs get one machine's rounding."""
        return jobs[len(jobs) * (self.number - 1) // self.shards : len(jobs) * self.number // self.shards]


def merge_runs(jobs: Sequence[Job], folders: Sequence[Path]) -> int:
    """Copy the jobs' finished runs from other ablations' folders, and count them. None is overwritten."""
    copies: dict[Path, Path] = {}
    for folder in folders:
        begun = [(job, run) for job in jobs if (run := Run(folder / job.run.path.name)).exists]
        if not begun:
            raise AdvcorefError(
                f"{folder} holds none of this ablation's runs. A shard needs the same settings, data, "
                "plugins and version of advcoref. Give the folder that it wrote."
            )
        for job, run in begun:
            if run.read_record().finished and not job.run.path.exists():
                copies.setdefault(job.run.path, run.path)
    for target, source in copies.items():
        scratch = target.with_name(f".{target.name}{PARTIAL}")
        shutil.rmtree(scratch, ignore_errors=True)  # left by a merge that was killed
        shutil.copytree(source, scratch).rename(target)
    return len(copies)
