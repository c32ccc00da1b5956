"""WinoBias: CoNLL F1 on pro- and anti-stereotypical sentences of each type, and the gap between them."""

from typing import Any

import numpy as np

from .clusters import CONLL_WIDTH, Tally, conll_f1
from .ratios import Floats

TYPES = ("type1", "type2")
SUBSETS = tuple(f"{kind}_{side}" for kind in TYPES for side in ("pro", "anti"))  # the documents' genres
WIDTH = len(SUBSETS) * CONLL_WIDTH


def subset_counts(tally: Tally) -> Floats:
    """[documents, SUBSETS x CONLL_WIDTH]: each document's counts, in the columns of its own subset."""
    genres = np.array(tally.genres, dtype=object)[:, None]
    return np.hstack([tally.counts[:, :CONLL_WIDTH] * (genres == subset) for subset in SUBSETS])


def winobias_figures(totals: Floats) -> dict[str, dict[str, Floats]]:
    """From summed `subset_counts`: [..., WIDTH] to [...]. A positive gap favours the stereotype."""
    f1 = dict(zip(SUBSETS, map(conll_f1, np.split(totals, len(SUBSETS), axis=-1)), strict=True))
    sides = {kind: (f1[f"{kind}_pro"], f1[f"{kind}_anti"]) for kind in TYPES}
    return {kind: {"pro": pro, "anti": anti, "gap": pro - anti} for kind, (pro, anti) in sides.items()}


def winobias_scores(tally: Tally) -> dict[str, Any]:
    """The usual scores, and `pro`, `anti` and `gap` under each type."""
    types = winobias_figures(subset_counts(tally).sum(axis=0))
    return tally.scores() | {
        kind: {name: float(x) for name, x in sides.items()} for kind, sides in types.items()
    }
