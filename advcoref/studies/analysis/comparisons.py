"""From a measured difference to its verdict, as `ablation.json` holds them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import product
from typing import Any

import numpy as np

from ...scoring.effects import LEVEL, Effect, holm
from ...scoring.significance import FEWEST_DOCUMENTS, LOWEST_SCORE
from ..design.study import PlannedContrast
from .evidence import Cell, Evidence, measure

Comparison = dict[str, Any]


def compare_with_baseline(
    evidence: Evidence, baseline: str, margin: float
) -> dict[str, dict[str, Comparison]]:
    """By arm and figure. An arm that shares no seed with the baseline is left out."""
    cells = {name: [(1, evidence, name), (-1, evidence, baseline)] for name in evidence.counts}
    effects = {name: own for name in cells if name != baseline and (own := measure(cells[name]))}
    untuned = {name: measure(cells[name], untuned=True) for name in effects}
    found: dict[str, dict[str, Comparison]] = {name: {} for name in effects}
    for figure in next(iter(effects.values()), {}):
        corrected = holm([own[figure].p for own in effects.values()])
        for name, p_holm in zip(effects, corrected, strict=True):
            is_ranked, flaw = figure not in evidence.task.unranked, _why_uninformative(cells[name], figure)
            judged = judge(effects[name][figure], p_holm, len(effects), margin, is_ranked, flaw)
            found[name][figure] = judged | _without_dev(untuned[name].get(figure))
    return found


def compare_contrasts(
    contrasts: Sequence[PlannedContrast], evidence: Mapping[str, Evidence], chosen: Sequence[str]
) -> list[Comparison]:
    """Holm's correction is for all that were planned, even if failed runs leave one with no figures.

    Args:
        chosen: the name of each arm's chosen setting.
    """
    found, measured, flaws = [], [], []
    for contrast in contrasts:
        arms = [chosen[place] for place in contrast.arms]
        cells: list[Cell] = [
            ((-1) ** (row + column), evidence[key], arm)
            for (row, arm), (column, key) in product(enumerate(arms), enumerate(contrast.tests))
        ]
        found.append(
            {"name": contrast.name, "arms": arms, "tests": list(contrast.tests), "figure": contrast.figure}
        )
        measured.append([measure(cells, untuned=untuned).get(contrast.figure) for untuned in (False, True)])
        flaws.append(_why_uninformative(cells, contrast.figure) if measured[-1][0] else None)
    corrected = holm([effect.p if effect else 1.0 for effect, _ in measured])
    for comparison, contrast, (effect, untuned), p_holm, flaw in zip(
        found, contrasts, measured, corrected, flaws, strict=True
    ):
        is_ranked = contrast.figure not in evidence[contrast.tests[0]].task.unranked
        if effect:
            comparison |= judge(effect, p_holm, len(contrasts), contrast.margin, is_ranked, flaw)
            comparison |= _without_dev(untuned)
    return found


def judge(
    effect: Effect,
    p_holm: float,
    compared: int,
    margin: float,
    is_ranked: bool = True,
    flaw: str | None = None,
) -> Comparison:
    """`finding` is the verdict. A difference that is beyond noise helps or hurts, however small it is.

    Args:
        compared: how many differences `p_holm` is corrected for.
        is_ranked: whether more of the figure is better.
        flaw: why the scores can support no verdict, if they cannot. The finding is then `undecided`, and
            `cannot_tell` has the reason.
    """
    if reason := flaw or why_too_small(effect):
        finding, verdict = "undecided", "undecided"
    elif p_holm >= LEVEL:
        finding = "equivalent" if abs(effect.difference) + effect.margin() < margin else "undecided"
        verdict = "noise"
    elif effect.difference > 0:
        finding, verdict = "helps" if is_ranked else "higher", "better"
    else:
        finding, verdict = "hurts" if is_ranked else "lower", "worse"
    return {
        **_with_interval(effect),
        "covers": effect.covers,
        "p": effect.p,
        "p_holm": p_holm,
        "needed": effect.margin(LEVEL / compared),  # enough whatever the other p-values are
        "verdict": verdict,  # version 1's, which programs may still read
        "finding": finding,
        "margin": margin,
        "noise": {name: value for name, value in asdict(effect).items() if name != "difference"},
        **({"cannot_tell": reason} if reason else {}),
    }


def why_too_small(effect: Effect) -> str | None:
    """Why there are too few runs or documents for a verdict, if there are."""
    if effect.runs < 2:
        return "one run an arm does not show the luck of training"
    if effect.documents < FEWEST_DOCUMENTS:
        return f"a verdict takes {FEWEST_DOCUMENTS} test documents, and this has {effect.documents}"
    return None


def _why_uninformative(cells: Sequence[Cell], figure: str) -> str | None:
    """Models that have learnt nothing agree with each other, which says nothing of their arms."""
    task, scores = cells[0][1].task, [evidence.by_seed(arm) for _, evidence, arm in cells]
    for name in (task.main_figure, figure):
        if name not in task.unranked and all(by_seed[name].mean() < LOWEST_SCORE for by_seed in scores):
            return f"both sides score under {LOWEST_SCORE:g}, so they may have learnt nothing"
    main = np.concatenate([by_seed[task.main_figure] for by_seed in scores])
    if len(main) > len(cells) and not np.ptp(main):
        return f"every run scores {main[0]:.2f}, whatever its arm or seed"
    return None


def _without_dev(effect: Effect | None) -> Comparison:
    return {"without_dev": {**_with_interval(effect), "documents": effect.documents}} if effect else {}


def _with_interval(effect: Effect) -> Comparison:
    difference, margin = effect.difference, effect.margin()
    return {"difference": difference, "interval": [difference - margin, difference + margin]}
