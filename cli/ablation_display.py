"""What `ablate` prints: its plan, and its results."""

import shlex
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from advcoref.core.tables import Table

from .output import console, say, show

if TYPE_CHECKING:
    from advcoref.studies.analysis.summary import Summary
    from advcoref.studies.design.jobs import Job
    from advcoref.studies.running.ablation import Ablation

MOST_COLUMNS = 5  # with more runs an arm than this, the plan counts them


def show_plan(ablation: "Ablation") -> dict[str, Any]:
    """Returns it as --json prints it."""
    plan, workers = ablation.plan, ablation.workers
    states = {
        setting.name: [_state(job) if job in ablation.jobs else "elsewhere" for job in plan.jobs_of(setting)]
        for setting in plan.candidates
    }
    header = [str(job.replicate).capitalize() for job in plan.jobs_of(plan.candidates[0])]
    if len(header) > MOST_COLUMNS:
        header = ["Runs"]
        states = {
            name: [", ".join(f"{n} {state}" for state, n in Counter(row).items())]
            for name, row in states.items()
        }
    title = f"Plan: {plan.settings['preset']} on {plan.corpus.name}, in {plan.folder}"
    rows = ([name, *row] for name, row in states.items())
    show([Table(title, ["Arm", *header], rows, labels=1 + len(header))], stderr=True)
    with redirect_stdout(sys.stderr):  # this runs the plugins, which may print
        estimate = ablation.estimate()
    parts = ", ".join(
        f"{name} {_roughly(seconds)}" for name, seconds in estimate._asdict().items() if seconds
    )
    tell(
        f"Runs to train: {len(ablation.pending)} of {len(plan.jobs)}, {workers.processes} at a time. "
        f"Estimate: {_roughly(sum(estimate))}{f' ({parts})' if parts else ''}.\n"
    )
    return {**_runs(ablation), "jobs": workers.processes, "seconds": estimate._asdict()}


def show_shard(ablation: "Ablation", is_quiet: bool) -> dict[str, Any]:
    """Returns it as --json prints it."""
    if not is_quiet:
        done = len(ablation.jobs) - len(ablation.failures)
        say(f"Finished {done} of this shard's {len(ablation.jobs)} runs, in {ablation.plan.folder}.")
        say(
            "Once all shards are done, leave out --shard, and add --merge for each folder of another machine."
        )
    return {**_runs(ablation), "failed": ablation.failures}


def show_results(summary: "Summary", folder: Path, files: Sequence[str]) -> None:
    from advcoref.reports.ablation import ablation_tables
    from advcoref.reports.verdicts import notes, verdicts

    show(ablation_tables(summary))
    for verdict in verdicts(summary):
        console().print(verdict, end="\n\n")
    console().print(" ".join(notes(summary)), style="dim", end="\n\n")
    say(f"Saved in {folder}: ablation.json, {', '.join(files)}.")
    say(f"For a page with plots: advcoref report {shlex.quote(str(folder))}")


def tell(text: str) -> None:
    console(stderr=True).print(text, soft_wrap=True)


def _state(job: "Job") -> str:
    return "finished" if job.finished else "to resume" if job.run.exists else "to train"


def _runs(ablation: "Ablation") -> dict[str, Any]:
    runs = [
        {"name": job.name, **job.replicate.numbers, "run": str(job.run.path), "finished": job.finished}
        for job in ablation.jobs
    ]
    return {"folder": str(ablation.plan.folder), "runs": runs}


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s" if seconds >= 1 else "under 1 s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
