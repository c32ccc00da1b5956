"""Compares two systems: from their tallies, or from the results stored in two run folders."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..core.errors import AdvcorefError
from ..core.runs import Run
from ..scoring.effects import FEWEST_DOCUMENTS, estimate_scores, holm
from ..scoring.significance import ROUNDS, randomise
from .catalogue import CLUSTERS
from .result import Result
from .store import read_results
from .task import Tally, Task

log = logging.getLogger(__name__)


def compare_tallies(
    task: Task,
    a: Sequence[Tally],
    b: Sequence[Tally],
    *,
    chains: tuple[Sequence[Tally], Sequence[Tally]] = ((), ()),
    rounds: int = ROUNDS,
    seed: int = 0,
) -> dict[str, Any]:
    """Paired tests of system B against system A.

    Args:
        a, b: each system's tally, or its tallies under several sets of names.
        chains: the same on the renamed chains alone, if there are any.
        rounds, seed: for the randomisation test.

    Returns:
        What `compare --json` prints. The main figure's tests are at top level, and all are under `figures`.
    """
    figures, documents = _compare_figures(task, a, b, rounds, seed), len(task.counts(a[0]))
    if all(chains):
        figures["renamed_chains"] = _compare_figures(CLUSTERS, *chains, rounds, seed)["conll_f1"]
    if documents < FEWEST_DOCUMENTS:
        log.warning(
            "This test cannot tell: it takes %d %s, and has %d.", FEWEST_DOCUMENTS, task.unit, documents
        )
    for tests, p in zip(figures.values(), holm([tests["p"] for tests in figures.values()]), strict=True):
        tests["p_corrected"] = p
    return {
        "kind": task.kind,
        "figure": task.main_figure,
        **figures[task.main_figure],
        "figures": figures,
        **task.further_tests(a[0], b[0]),  # decisions repeated under other names are not independent
        "documents": documents,
        "rounds": rounds,
        "seed": seed,
    }


def _compare_figures(
    task: Task, a: Sequence[Tally], b: Sequence[Tally], rounds: int, seed: int
) -> dict[str, dict[str, Any]]:
    rows_a, rows_b = task.joint_counts(a), task.joint_counts(b)
    if rows_a.shape != rows_b.shape or not len(rows_a):
        raise AdvcorefError("A paired test needs both systems' counts on the same documents.")
    first, second = (estimate_scores(rows, task.mean_figures) for rows in (rows_a, rows_b))
    return {
        name: {
            "a": first[name].score,
            "b": second[name].score,
            "difference": effect.difference,
            "interval": effect.interval,
            "a_interval": first[name].interval,
            "b_interval": second[name].interval,
            "p": effect.p,
            **asdict(shuffled),
        }
        for name, shuffled in randomise(rows_a, rows_b, task.mean_figures, rounds=rounds, seed=seed).items()
        for effect in [(second[name] - first[name]).effect]
    }


def compare_runs(a: Run, b: Run, *, rounds: int = ROUNDS, seed: int = 0) -> dict[str, dict[str, Any]]:
    """`compare_tallies` for each result that both runs hold, by its name."""
    for run in (a, b):
        run.read_record()  # refuses a folder that is not a run
    ours, theirs = read_results(a, Result), read_results(b, Result)
    for run, alone in ((a, ours.keys() - theirs), (b, theirs.keys() - ours)):
        if alone:
            log.warning("Not compared, since only %s has them: %s.", run.path, ", ".join(sorted(alone)))
    comparisons = {}
    for name in (name for name in ours if name in theirs):
        first, second = ours[name], theirs[name]
        if first.key == second.key:
            chains = first.chain_tallies, second.chain_tallies
            comparisons[name] = compare_tallies(
                first.task, first.tallies, second.tallies, chains=chains, rounds=rounds, seed=seed
            )
        else:
            unlike = next(
                name for name, value in first.key._asdict().items() if getattr(second.key, name) != value
            )
            log.warning("Not compared: %s was measured on different data (%s differs).", name, unlike)
    if not comparisons:
        raise AdvcorefError(
            f"{a.path} and {b.path} share no result on the same data. "
            "Run `advcoref evaluate RUN` on each, with the same options."
        )
    return comparisons
