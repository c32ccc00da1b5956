"""Compares two systems: from their tallies, or from the results stored in two run folders."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from ..errors import AdvcorefError, DataError
from ..runs import Run
from .gap import GENDERS, GapTally
from .headline import headline, read_counts
from .significance import ROUNDS, mcnemar, paired_test

log = logging.getLogger(__name__)

Stored = Mapping[str, Any]

FEWEST_DOCUMENTS = 6  # with n documents, no two-sided p-value is below 2 / 2**n


def compare_counts(
    kind: str, a: Sequence[Stored], b: Sequence[Stored], *, rounds: int = ROUNDS, seed: int = 0
) -> dict[str, Any]:
    """`a` and `b` are results' `counts`. The main figure's test is at top level, and all are in `figures`."""
    rows_a, rows_b = read_counts(kind, a), read_counts(kind, b)
    if rows_a.shape != rows_b.shape or not len(rows_a):
        raise AdvcorefError("A paired test needs both systems' counts on the same documents.")
    if len(rows_a) < FEWEST_DOCUMENTS:
        log.warning(
            "With only %d to shuffle, no difference can reach p < 0.05, and intervals mean little.",
            len(rows_a),
        )
    tests = paired_test(rows_a, rows_b, partial(headline, kind), rounds=rounds, seed=seed)
    figures = {name: asdict(test) for name, test in tests.items()}
    main = next(iter(figures))
    comparison = {"kind": kind, "figure": main, **figures[main], "figures": figures}
    if kind == "gap":
        # Decisions repeated under other replacement seeds are not independent, so only the first counts.
        comparison["mcnemar"] = _mcnemar(GapTally.from_json(a[0]), GapTally.from_json(b[0]))
    return {**comparison, "documents": len(rows_a), "rounds": rounds, "seed": seed}


def compare_runs(a: Run, b: Run, *, rounds: int = ROUNDS, seed: int = 0) -> dict[str, dict[str, Any]]:
    """A comparison for each result that both runs hold, measured on the same data."""
    ours, theirs = _evaluations(a), _evaluations(b)
    for run, alone in ((a, ours.keys() - theirs), (b, theirs.keys() - ours)):
        if alone:
            log.warning("Not compared, since only %s has them: %s.", run.path, ", ".join(sorted(alone)))
    comparisons = {}
    for name in (name for name in ours if name in theirs):
        if unlike := [key for key in ("data_hash", "heads") if ours[name].get(key) != theirs[name].get(key)]:
            log.warning("Not compared: %s was measured on different data (%s differs).", name, unlike[0])
            continue
        try:
            comparisons[name] = _compare_results(ours[name], theirs[name], rounds, seed)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise DataError(
                f"the result {name} is damaged here or in {b.path} ({error!r}). Evaluate again.", a.path
            ) from error
    if not comparisons:
        raise AdvcorefError(
            f"{a.path} and {b.path} share no result on the same data. "
            "Run `advcoref evaluate RUN` on each, with the same options."
        )
    return comparisons


def _evaluations(run: Run) -> dict[str, dict[str, Any]]:
    run.read_record()  # refuses a folder that is not a run
    return {name: result for name, result in run.read_results().items() if "counts" in result}


def _compare_results(a: Stored, b: Stored, rounds: int, seed: int) -> dict[str, Any]:
    test = partial(compare_counts, rounds=rounds, seed=seed)
    comparison = test(a["kind"], a["counts"], b["counts"])
    if a.get("chain_counts") and b.get("chain_counts"):
        chains = test("clusters", a["chain_counts"], b["chain_counts"])
        comparison["figures"]["renamed_chains"] = chains["figures"]["conll_f1"]
    return comparison


def _mcnemar(a: GapTally, b: GapTally) -> dict[str, Any]:
    genders = np.array(list(a.genders))
    groups = {"overall": np.full(len(genders), True), **{name: genders == name[0] for name in GENDERS}}
    return {name: asdict(mcnemar(a.correct[rows], b.correct[rows])) for name, rows in groups.items()}
