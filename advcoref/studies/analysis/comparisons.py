"""From a measured difference to its verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import product
from typing import Any

import numpy as np

from ...scoring.effects import LEVEL, Effect, holm, why_too_small
from ...scoring.significance import LOWEST_SCORE
from ..design.study import PlannedContrast
from .evidence import Evidence, SignedArm, measure
from .summary import Comparison, ContrastLabel, DifferenceWithoutDev, Finding, MeasuredContrast


def compare_with_baseline(
    evidence: Evidence, baseline: str, margin: float
) -> dict[str, dict[str, Comparison]]:
    """By arm and figure. An arm that shares no seed with the baseline is left out."""
    paired = [
        arm for arm, seeds in evidence.counts.items() if seeds.keys() & evidence.counts.get(baseline, ())
    ]
    arms = [arm for arm in paired if arm != baseline]
    comparisons: dict[str, dict[str, Comparison]] = {arm: {} for arm in arms}
    sums = [[SignedArm(1, evidence, arm), SignedArm(-1, evidence, baseline)] for arm in arms]
    for figure in evidence.task.labels:
        family = _compare_family([(terms, figure, margin) for terms in sums])
        for arm, comparison in zip(arms, filter(None, family), strict=True):
            comparisons[arm][figure] = comparison
    return comparisons


def compare_contrasts(
    contrasts: Sequence[PlannedContrast], evidence: Mapping[str, Evidence], chosen: Sequence[str]
) -> list[MeasuredContrast | ContrastLabel]:
    """`chosen` names each arm's chosen setting."""
    labels, family = [], []
    for name, places, tests, figure, margin in contrasts:
        arms = [chosen[place] for place in places]
        terms = [
            SignedArm((-1) ** (row + column), evidence[key], arm)
            for (row, arm), (column, key) in product(enumerate(arms), enumerate(tests))
        ]
        labels.append(ContrastLabel(name=name, arms=arms, tests=list(tests), figure=figure))
        family.append((terms, figure, margin))
    return [
        MeasuredContrast(**label.to_json(), **comparison.to_json()) if comparison else label
        for label, comparison in zip(labels, _compare_family(family), strict=True)
    ]


def _compare_family(family: Sequence[tuple[Sequence[SignedArm], str, float]]) -> list[Comparison | None]:
    """Judges each (terms, figure, margin). Holm's correction counts those with no figures too."""
    effects = [measure(terms, figure) for terms, figure, _ in family]
    corrected = holm([effect.p if effect else 1.0 for effect in effects])
    comparisons: list[Comparison | None] = [None] * len(family)
    for place, (terms, figure, margin) in enumerate(family):
        if effect := effects[place]:
            is_ranked, flaw = figure not in terms[0].evidence.task.unranked, _why_uninformative(terms, figure)
            comparisons[place] = judged = judge(
                effect, corrected[place], len(family), margin, is_ranked, flaw
            )
            if rest := measure(terms, figure, without_dev=True):
                judged.without_dev = DifferenceWithoutDev(**_with_interval(rest), documents=rest.documents)
    return comparisons


def judge(
    effect: Effect,
    p_holm: float,
    compared: int,
    margin: float,
    is_ranked: bool = True,
    flaw: str | None = None,
) -> Comparison:
    """A difference that is beyond noise helps or hurts, however small it is.

    Args:
        compared: how many differences `p_holm` is corrected for.
        is_ranked: whether more of the figure is better.
        flaw: why the scores can support no verdict, if they cannot.
    """
    finding: Finding
    verdict: Any
    if reason := flaw or why_too_small(effect):
        finding, verdict = "undecided", "undecided"
    elif p_holm >= LEVEL:
        finding = "equivalent" if abs(effect.difference) + effect.margin() < margin else "undecided"
        verdict = "noise"
    elif effect.difference > 0:
        finding, verdict = "helps" if is_ranked else "higher", "better"
    else:
        finding, verdict = "hurts" if is_ranked else "lower", "worse"
    comparison = Comparison(
        **_with_interval(effect),
        covers=effect.covers,
        p=effect.p,
        p_holm=p_holm,
        needed=effect.margin(LEVEL / compared),
        verdict=verdict,
        finding=finding,
        margin=margin,
        noise={name: value for name, value in asdict(effect).items() if name != "difference"},
    )
    if reason:
        comparison.cannot_tell = reason
    return comparison


def _why_uninformative(terms: Sequence[SignedArm], figure: str) -> str | None:
    """Models that have learnt nothing agree with each other, which says nothing of their arms."""
    task, scores = terms[0].evidence.task, [evidence.by_seed(arm) for _, evidence, arm in terms]
    for name in (task.main_figure, figure):
        if name not in task.unranked and all(by_seed[name].mean() < LOWEST_SCORE for by_seed in scores):
            return f"both sides score under {LOWEST_SCORE:g}, so they may have learnt nothing"
    main = np.concatenate([by_seed[task.main_figure] for by_seed in scores])
    if len(main) > len(terms) and not np.ptp(main):
        return f"every run scores {main[0]:.2f}, whatever its arm or seed"
    return None


def _with_interval(effect: Effect) -> dict[str, Any]:
    difference, margin = effect.difference, effect.margin()
    return {"difference": difference, "interval": (difference - margin, difference + margin)}
