"""How many seeds a margin needs, from the noise that a pilot measured.

A variance that was measured with few degrees of freedom may be far too small. So the power is averaged over
the true variances that could have given the pilot's, and over what the larger study would then measure. This
is known as assurance, or predictive power.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

import numpy as np
from scipy.special import chdtri, ndtr

from ..core.errors import AdvcorefError
from ..scoring.effects import Effect, Variances, quantiles, squared_margin
from ..scoring.ratios import Floats
from .analysis.summary import Comparison, Summary
from .analysis.verdicts import why_too_small

POWER = 0.8  # how often arms that do not differ should come out equivalent
MOST_SEEDS = 10_000  # that the planner tries
DRAWS = 500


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


def seeds_needed(pilot: Effect, margin: float) -> int | None:
    """The fewest seeds whose `power` is at least POWER. None if no number is enough."""
    tried = range(1 if pilot.folds > 1 else 2, MOST_SEEDS + 1)
    first = bisect_left(tried, True, key=lambda seeds: power(pilot, seeds, margin) >= POWER)
    return tried[first] if first < len(tried) else None


def power(pilot: Effect, seeds: int, margin: float) -> float:
    """The chance that a study with that many seeds calls arms that do not differ equivalent within `margin`.

    The pilot needs at least two seeds and two documents.
    """
    runs, document_freedom = seeds * pilot.folds, pilot.documents - 1
    shared = pilot.shared_variance / _variance_ratios((pilot.seeds - 1) * document_freedom, 0)
    # Runs and documents both vary by at least what they share.
    true = Variances(
        np.maximum(pilot.seed_variance / _variance_ratios(pilot.runs - 1, 1), shared),
        np.maximum(pilot.document_variance / _variance_ratios(document_freedom, 2), shared),
        shared,
    ).scaled(pilot.seeds / seeds)
    measured = true._replace(seed=true.seed * _variance_ratios(runs - 1, 3))  # only runs are new
    width = np.sqrt(squared_margin(measured, seeds, pilot.folds, quantiles(runs, pilot.documents)))
    error = np.sqrt(squared_margin(true, seeds, pilot.folds, (1, 1)))
    # The difference must be too small for a star, and leave its whole interval within the margin.
    allowed = np.minimum(width, margin - width).clip(min=0)
    return float(np.mean(2 * ndtr(allowed / error) - 1))


@lru_cache(maxsize=1024)
def _variance_ratios(freedom: int, stream: int) -> Floats:
    """Draws of a measured variance over the true one: even quantiles, in each stream's fixed order."""
    chances = (np.random.default_rng(stream).permutation(DRAWS) + 0.5) / DRAWS
    return np.asarray(chdtri(freedom, chances) / freedom)
