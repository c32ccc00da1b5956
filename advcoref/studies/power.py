"""How many runs a margin needs, from the noise that a pilot measured."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from ..core.errors import AdvcorefError
from ..scoring.effects import MOST_SEEDS, Effect
from ..scoring.power import seeds_needed
from .analysis.comparisons import why_too_small
from .analysis.summary import Summary, comparisons, measured_contrasts


@dataclass(frozen=True)
class Need:
    name: str
    width: float  # the pilot's interval, to each side
    floor: float  # what any number of runs would leave of that
    seeds: dict[float, int | None]  # by margin; None if no number is enough
    cannot_tell: str | None = None  # why the pilot is no guide, if it is none. Then no count is given


def plan_runs(pilot: Summary, margins: Sequence[float]) -> list[Need]:
    """For each contrast, and then for each arm against the baseline on each test set."""
    if "margin" not in pilot:
        raise AdvcorefError(
            "An ablation.json of version 1 holds no variances. Run `advcoref ablate` for a new one."
        )
    needs, folds = [], pilot["folds"] or 1
    for name, comparison in _named(pilot):
        effect = Effect(comparison["difference"], **comparison["noise"])
        if effect.runs < 2 * folds:
            continue
        reason = comparison.get("cannot_tell") or why_too_small(effect)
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


def _named(pilot: Summary) -> Iterator[tuple[str, Mapping[str, Any]]]:
    yield from ((own["name"], own) for own in measured_contrasts(pilot))
    yield from ((f"{arm} on {title}", own) for title, arm, own in comparisons(pilot))
