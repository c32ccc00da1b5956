"""How many runs a margin needs, from the noise that a pilot measured."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from scipy.special import ndtri

from ..errors import AdvcorefError
from ..scoring.effects import LEVEL, MOST_SEEDS, Effect
from .summary import Summary, comparisons, measured_contrasts

POWER = 0.8  # how often arms that do not differ should come out equivalent
# The interval's half-width, as a share of the margin, at which they do: about 0.6.
SHARE_OF_MARGIN = float(ndtri(1 - LEVEL / 2) / (ndtri(1 - LEVEL / 2) + ndtri((1 + POWER) / 2)))


@dataclass(frozen=True)
class Need:
    name: str
    width: float  # the pilot's interval, to each side
    floor: float  # what any number of runs would leave of that
    seeds: dict[float, int | None]  # by margin; None if no number is enough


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
        seeds = {margin: effect.seeds_needed(SHARE_OF_MARGIN * margin) for margin in margins}
        # On another corpus's test set each fold's run counts as a seed, but they come in whole sets.
        whole = {margin: own and ceil(own * effect.folds / folds) for margin, own in seeds.items()}
        needs.append(Need(name, effect.margin(), effect.with_seeds(MOST_SEEDS).margin(), whole))
    if not needs:
        raise AdvcorefError(
            "A pilot needs two seeds or more, to tell the luck of training from the documents."
        )
    return needs


def _named(pilot: Summary) -> Iterator[tuple[str, Mapping[str, Any]]]:
    yield from ((own["name"], own) for own in measured_contrasts(pilot))
    yield from ((f"{arm} on {title}", own) for title, arm, own in comparisons(pilot))
