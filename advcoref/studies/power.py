"""How many runs a margin needs, from the noise that a pilot measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from ..core.errors import AdvcorefError
from ..scoring.effects import Effect
from ..scoring.power import MOST_SEEDS, seeds_needed
from .analysis.summary import Comparison, Summary
from .analysis.verdicts import why_too_small


@dataclass(frozen=True)
class Need:
    name: str
    width: float  # half the width of the pilot's interval
    floor: float  # the half-width that no number of runs can go below
    seeds: dict[float, int | None]  # by margin; None if no number is enough
    cannot_tell: str | None = None  # why the pilot gives no count, if it gives none


def plan_runs(pilot: Summary, margins: Sequence[float]) -> list[Need]:
    """For each contrast, and then for each arm against the baseline on each test set."""
    if pilot.format_version == 1:
        raise AdvcorefError(
            "An ablation.json of version 1 holds no variances. Run `advcoref ablate` for a new one."
        )
    named: list[tuple[str, Comparison]] = [(contrast.name, contrast) for contrast in pilot.measured_contrasts]
    named += [(f"{arm} on {title}", versus) for title, arm, versus in pilot.comparisons()]
    needs, folds = [], pilot.folds or 1
    for name, comparison in named:
        effect = Effect(comparison.difference, **comparison.noise)
        if effect.runs < 2 * folds:
            continue
        reason = comparison.cannot_tell or why_too_small(effect)
        if not (reason or effect.margin()):
            reason = "the pilot's arms never differed, so it measured no noise"
        seeds = {margin: None if reason else seeds_needed(effect, margin) for margin in margins}
        # On another corpus's test set each fold's run counts as a seed, but they come in whole sets.
        whole = {margin: count and ceil(count * effect.folds / folds) for margin, count in seeds.items()}
        needs.append(Need(name, effect.margin(), effect.with_seeds(MOST_SEEDS).margin(), whole, reason))
    if not needs:
        raise AdvcorefError(
            "A pilot needs two seeds or more, to tell the luck of training from the documents."
        )
    return needs
