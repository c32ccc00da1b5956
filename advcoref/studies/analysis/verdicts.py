"""Gives each of a study's differences its one verdict."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ...scoring.effects import FEWEST_DOCUMENTS, LEVEL, LOWEST_SCORE, Effect, holm, weighted_sum
from .counts import ArmCounts
from .summary import Comparison, DifferenceWithoutDev, Finding

Counts = Mapping[str, ArmCounts]  # by test set


class Question(NamedTuple):
    """A figure's difference: the first arm minus the second, on the first test set minus the second."""

    arms: tuple[str, ...]
    tests: tuple[str, ...]
    figure: str

    @property
    def unsigned(self) -> tuple[frozenset[str], frozenset[str], str]:
        return frozenset(self.arms), frozenset(self.tests), self.figure

    @property
    def terms(self) -> list[tuple[int, str, str]]:
        """A sign, an arm and a test set for each score in the difference."""
        cells = product(enumerate(self.arms), enumerate(self.tests))
        return [((-1) ** (row + column), arm, test) for (row, arm), (column, test) in cells]


def judge_study(
    counts: Counts, arms: Sequence[str], contrasts: Mapping[Question, float], margin: float
) -> dict[Question, Comparison]:
    """Judge the contrasts, and each arm against the baseline on every figure of every test set.

    Holm's correction is applied in three families: the contrasts, the remaining main figures, and all other
    figures. A difference is in only one of them, whichever way round it is asked.

    Args:
        arms: the baseline first.
        contrasts: each with its margin.
        margin: that of the other differences.

    Returns:
        A comparison for each difference that failed runs have not left without figures.
    """
    main: list[Question] = []
    others: list[Question] = []
    for (test, by_arm), arm in product(counts.items(), arms[1:]):
        first, *rest = (Question((arm, arms[0]), (test,), figure) for figure in by_arm.task.labels)
        main.append(first)
        others += rest
    effects = {question: measure(counts, question) for question in (*contrasts, *main, *others)}
    tests: dict[object, tuple[float, int, float]] = {}
    for questions in (contrasts, main, others):
        family = {question.unsigned: question for question in questions if question.unsigned not in tests}
        # A difference with no figures still counts, or a failure would make the others easier to find.
        p_values = [effect.p if (effect := effects[question]) else 1.0 for question in family.values()]
        for question, p in zip(family.values(), holm(p_values), strict=True):
            tests[question.unsigned] = p, len(family), contrasts.get(question, margin)
    return {
        question: _compare(counts, question, effect, *tests[question.unsigned])
        for question, effect in effects.items()
        if effect
    }


def measure(counts: Counts, question: Question, *, without_dev: bool = False) -> Effect | None:
    """The difference, over the seeds that all its arms finished. None if there is nothing to measure."""
    first = counts[question.tests[0]]
    seeds = sorted(set.intersection(*(set(first.counts.get(arm, ())) for arm in question.arms)))
    if not seeds or (without_dev and first.outside_dev is None):
        return None
    scores = [counts[test].estimates(arm, seeds, without_dev) for _, arm, test in question.terms]
    signs = [sign for sign, *_ in question.terms]
    return weighted_sum([figures[question.figure] for figures in scores], signs).effect


def _compare(
    counts: Counts, question: Question, effect: Effect, p_holm: float, family: int, margin: float
) -> Comparison:
    comparison = judge(
        effect,
        p_holm,
        family,
        margin,
        is_ranked=question.figure not in counts[question.tests[0]].task.unranked,
        flaw=next(iter(_flaws(counts, question, differs=p_holm < LEVEL)), None),
    )
    if rest := measure(counts, question, without_dev=True):
        comparison.without_dev = DifferenceWithoutDev(
            difference=rest.difference, interval=rest.interval, documents=rest.documents
        )
    return comparison


def judge(
    effect: Effect, p_holm: float, family: int, margin: float, is_ranked: bool = True, flaw: str | None = None
) -> Comparison:
    """A difference that is beyond noise helps or hurts, however small it is.

    Args:
        family: how many differences `p_holm` is corrected for.
        margin: a difference whose interval lies within this is equivalent.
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
        difference=effect.difference,
        interval=effect.interval,
        covers=["seeds"] * (effect.runs > 1) + ["documents"] * (effect.documents > 1),
        p=effect.p,
        p_holm=p_holm,
        needed=effect.margin(LEVEL / family),
        verdict=verdict,
        finding=finding,
        margin=margin,
        noise={name: value for name, value in asdict(effect).items() if name != "difference"},
    )
    if reason:
        comparison.cannot_tell = reason
    return comparison


def why_too_small(effect: Effect) -> str | None:
    """Why there are too few runs or documents for a verdict, if there are."""
    if effect.runs < 2:
        return "one run an arm does not show the luck of training"
    if not effect.is_testable:
        return f"a verdict takes {FEWEST_DOCUMENTS} test documents, and this has {effect.documents}"
    return None


def _flaws(counts: Counts, question: Question, *, differs: bool) -> Iterable[str]:
    """Reasons why these scores say nothing of their arms, whatever the test gives."""
    first = counts[question.tests[0]]
    for arm in question.arms:
        if lost := first.seeds - len(first.counts[arm]):
            yield f"{arm} lost {lost} of its {first.seeds} seeds to failed runs, perhaps its worst"
    task, sides = first.task, [(counts[test], arm) for _, arm, test in question.terms]
    scores = [by_arm.by_seed(arm) for by_arm, arm in sides]
    for name in (task.main_figure, question.figure):
        if name not in task.unranked and all(by_seed[name].mean() < LOWEST_SCORE for by_seed in scores):
            yield f"both sides score under {LOWEST_SCORE:g}, so they may have learnt nothing"
    main = [by_seed[task.main_figure] for by_seed in scores]
    if len(runs := np.concatenate(main)) > len(main) and not np.ptp(runs):
        yield f"every run scores {runs[0]:.2f}, whatever its arm or seed"
    # Models that have learnt nothing agree with each other, and that does not make their arms equivalent.
    floors = [by_arm.trivial_score for by_arm, _ in sides]
    if not differs and all(side.mean() <= floor for side, floor in zip(main, floors, strict=True)):
        yield f"neither side scores above {max(floors):.0f}, as even a trivial system can"
