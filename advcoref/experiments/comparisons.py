"""From a measured difference to its verdict, as `ablation.json` holds them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import product
from typing import Any

from ..scoring.effects import LEVEL, Effect, holm
from .evidence import Cell, Evidence, measure
from .study import PlannedContrast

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
            own = judge(
                effects[name][figure], p_holm, len(effects), margin, figure not in evidence.task.unranked
            )
            found[name][figure] = own | _without_dev(untuned[name].get(figure))
    return found


def compare_contrasts(
    contrasts: Sequence[PlannedContrast], evidence: Mapping[str, Evidence], chosen: Sequence[str]
) -> list[Comparison]:
    """Holm's correction is for all that were planned, even if failed runs leave one with no figures.

    Args:
        chosen: the name of each arm's chosen setting.
    """
    found, measured = [], []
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
    corrected = holm([effect.p if effect else 1.0 for effect, _ in measured])
    for own, contrast, (effect, untuned), p_holm in zip(found, contrasts, measured, corrected, strict=True):
        is_ranked = contrast.figure not in evidence[contrast.tests[0]].task.unranked
        if effect:
            own |= judge(effect, p_holm, len(contrasts), contrast.margin, is_ranked) | _without_dev(untuned)
    return found


def judge(effect: Effect, p_holm: float, compared: int, margin: float, is_ranked: bool = True) -> Comparison:
    """`finding` is the verdict. A difference that is beyond noise helps or hurts, however small it is.

    Args:
        compared: how many differences `p_holm` is corrected for.
        is_ranked: whether more of the figure is better.
    """
    if len(effect.covers) < 2:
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
    }


def _without_dev(effect: Effect | None) -> Comparison:
    return {"without_dev": {**_with_interval(effect), "documents": effect.documents}} if effect else {}


def _with_interval(effect: Effect) -> Comparison:
    difference, margin = effect.difference, effect.margin()
    return {"difference": difference, "interval": [difference - margin, difference + margin]}
