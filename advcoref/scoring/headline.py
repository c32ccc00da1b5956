"""From stored counts to the headline figures, vectorised for resampling.

counts = read_counts(result["kind"], result["counts"])   # [documents, columns]
headline(result["kind"], weights @ counts)               # {figure: [rounds]}
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import gap, winobias
from .clusters import CONLL_WIDTH, Tally, conll_f1
from .ratios import Floats

WIDTHS = {"clusters": CONLL_WIDTH, "gap": gap.WIDTH, "winobias": winobias.WIDTH}


def kind_of(tally: Tally | gap.GapTally) -> str:
    """WinoBias is known by its genres, so that a converted copy of it is scored as WinoBias too."""
    if isinstance(tally, gap.GapTally):
        return "gap"
    return "winobias" if set(tally.genres) == set(winobias.SUBSETS) else "clusters"


def scores_of(tally: Tally | gap.GapTally) -> dict[str, Any]:
    if isinstance(tally, Tally) and kind_of(tally) == "winobias":
        return winobias.winobias_scores(tally)
    return tally.scores()


def read_counts(kind: str, stored: Sequence[Mapping[str, Any]]) -> Floats:
    """A row for each document or GAP example. Tallies of several replacement seeds lie side by side."""
    if kind == "gap":
        return np.hstack([gap.GapTally.from_json(tally).counts for tally in stored])
    tallies = map(Tally.from_json, stored)
    if kind == "winobias":
        return np.hstack([winobias.subset_counts(tally) for tally in tallies])
    return np.hstack([tally.counts[:, :CONLL_WIDTH] for tally in tallies])


def headline(kind: str, totals: Floats) -> dict[str, Floats]:
    """The figures of summed rows, [..., columns] to [...], averaged over replacement seeds.

    The main figure comes first: `conll_f1`, or for GAP `overall` (then `masculine` and `feminine` F1).
    WinoBias adds `type1_pro`, `type1_anti`, `type1_gap` and the same for type 2.
    """
    seeds = totals.reshape(*totals.shape[:-1], -1, WIDTHS[kind])
    return {name: figure.mean(axis=-1) for name, figure in _figures(kind, seeds).items()}


def _figures(kind: str, totals: Floats) -> dict[str, Floats]:
    if kind == "gap":
        return {name: score.f1 for name, score in gap.gap_scores(totals).items()}
    if kind == "clusters":
        return {"conll_f1": conll_f1(totals)}
    types = winobias.winobias_figures(totals)
    return {
        "conll_f1": conll_f1(totals.reshape(*totals.shape[:-1], -1, CONLL_WIDTH).sum(axis=-2)),
        **{f"{name}_{side}": figure for name, sides in types.items() for side, figure in sides.items()},
    }
