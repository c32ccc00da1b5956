"""Compares two systems: from their tallies, or from the results stored in two run folders."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..core.errors import AdvcorefError
from ..core.runs import Run
from ..scoring.significance import FEWEST_DOCUMENTS, ROUNDS, paired_test
from .catalogue import CLUSTERS
from .result import Result
from .store import read_results
from .task import Tally, Task

log = logging.getLogger(__name__)


def compare_tallies(
    task: Task, a: Sequence[Tally], b: Sequence[Tally], *, rounds: int = ROUNDS, seed: int = 0
) -> dict[str, Any]:
    """Paired tests of B against A. The main figure's is at top level, and all are under `figures`."""
    rows_a, rows_b = task.joint_counts(a), task.joint_counts(b)
    if rows_a.shape != rows_b.shape or not len(rows_a):
        raise AdvcorefError("A paired test needs both systems' counts on the same documents.")
    if len(rows_a) < FEWEST_DOCUMENTS:
        log.warning(
            "This test cannot tell: with only %d to shuffle, no difference can reach p < 0.05.",
            len(rows_a),
        )
    tests = paired_test(rows_a, rows_b, task.mean_figures, rounds=rounds, seed=seed)
    figures, main = {name: asdict(test) for name, test in tests.items()}, task.main_figure
    # Decisions repeated under other replacement seeds are not independent, so only the first counts.
    comparison = {
        "kind": task.kind,
        "figure": main,
        **figures[main],
        "figures": figures,
        **task.further_tests(a[0], b[0]),
    }
    return {**comparison, "documents": len(rows_a), "rounds": rounds, "seed": seed}


def compare_runs(a: Run, b: Run, **sampling: int) -> dict[str, dict[str, Any]]:
    """A comparison for each result that both runs hold. `sampling` is `rounds` and `seed`."""
    for run in (a, b):
        run.read_record()  # refuses a folder that is not a run
    ours, theirs = read_results(a, Result), read_results(b, Result)
    for run, alone in ((a, ours.keys() - theirs), (b, theirs.keys() - ours)):
        if alone:
            log.warning("Not compared, since only %s has them: %s.", run.path, ", ".join(sorted(alone)))
    comparisons = {}
    for name in (name for name in ours if name in theirs):
        first, second = ours[name].key, theirs[name].key
        if first == second:
            comparisons[name] = _compare_results(ours[name], theirs[name], sampling)
        else:
            unlike = next(field for field in first._fields if getattr(first, field) != getattr(second, field))
            log.warning("Not compared: %s was measured on different data (%s differs).", name, unlike)
    if not comparisons:
        raise AdvcorefError(
            f"{a.path} and {b.path} share no result on the same data. "
            "Run `advcoref evaluate RUN` on each, with the same options."
        )
    return comparisons


def _compare_results(a: Result, b: Result, sampling: dict[str, int]) -> dict[str, Any]:
    comparison = compare_tallies(a.task, a.tallies, b.tallies, **sampling)
    if a.chain_tallies and b.chain_tallies:
        chains = compare_tallies(CLUSTERS, a.chain_tallies, b.chain_tallies, **sampling)
        comparison["figures"]["renamed_chains"] = chains["figures"]["conll_f1"]
    return comparison
