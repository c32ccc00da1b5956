"""The thirty features of a pair: six attributes of each mention, and eighteen relations between the two."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..core.errors import unknown
from .attributes import UNKNOWN, VALUES
from .mentions import Ints, Mentions, Pairs

Matrix = NDArray[np.float32]

_AGREEMENT = (UNKNOWN, "no", "yes")
_AGREEING = ("category", "definiteness", "gender", "number", "class", "speaker")
_MATCHING = ("text", "head", "left", "right")

OF_ONE_MENTION = {
    f"{side}_{name}": values for side in ("antecedent", "anaphor") for name, values in VALUES.items()
}
# The values of each nominal feature. The rest are numbers.
NOMINAL = {
    **OF_ONE_MENTION,
    **{f"same_{name}": _AGREEMENT for name in _AGREEING},
    **{f"same_{name}": ("no", "yes") for name in _MATCHING},
    "included": ("no", "yes"),
    "embedded": ("no", "yes"),
}
RATES = ("shared_words", "shared_trigrams")
DISTANCES = ("mention_distance", "word_distance", "character_distance", "turn_distance")
FEATURES = (*NOMINAL, *RATES, *DISTANCES)

ORAL = ("same_speaker", "turn_distance")
NEW = ("antecedent_new", "anaphor_new")
FEATURE_SETS = {
    "all": FEATURES,
    "relational": tuple(name for name in FEATURES if name not in OF_ONE_MENTION),
    "not-oral": tuple(name for name in FEATURES if name not in ORAL),
}

_CHUNK = 200_000  # pairs compared at once, which bounds the memory of the sparse products


def choose_features(spec: str, *, new: bool = True) -> tuple[str, ...]:
    """A named set, or feature names separated by commas."""
    names = FEATURE_SETS.get(spec) or dict.fromkeys(name.strip() for name in spec.split(","))
    for name in names:
        if name not in FEATURES:
            raise unknown("feature or feature set", name, [*FEATURE_SETS, *FEATURES])
    return tuple(name for name in names if new or name not in NEW)


def extract(mentions: Mentions, pairs: Pairs) -> Matrix:
    """[pairs, FEATURES]. A nominal feature holds its value's position in `NOMINAL`."""
    matrix = np.empty((len(pairs), len(FEATURES)), dtype=np.float32, order="F")
    for first in range(0, len(pairs), _CHUNK):
        rows = slice(first, first + _CHUNK)
        values = _compare(mentions, pairs.antecedents[rows], pairs.anaphors[rows])
        for column, name in enumerate(FEATURES):
            matrix[rows, column] = values[name]
    return matrix


def columns_of(names: Sequence[str]) -> list[int]:
    return [FEATURES.index(name) for name in names]


def _compare(mentions: Mentions, earlier: Ints, later: Ints) -> dict[str, NDArray[np.generic]]:
    antecedent = {name: column[earlier] for name, column in mentions.columns.items()}
    anaphor = {name: column[later] for name, column in mentions.columns.items()}
    shared_words, included = _overlap(mentions.words, earlier, later)
    return {
        **{f"antecedent_{name}": antecedent[name] for name in VALUES},
        **{f"anaphor_{name}": anaphor[name] for name in VALUES},
        **{f"same_{name}": _agreement(antecedent[name], anaphor[name]) for name in _AGREEING},
        **{f"same_{name}": (antecedent[name] == anaphor[name]) & (anaphor[name] > 0) for name in _MATCHING},
        "included": included,
        "embedded": (anaphor["end"] <= antecedent["end"]) | (anaphor["start"] == antecedent["start"]),
        "shared_words": shared_words,
        "shared_trigrams": _overlap(mentions.trigrams, earlier, later)[0],
        "mention_distance": later - earlier,
        "word_distance": np.maximum(anaphor["start"] - antecedent["end"], 0),
        "character_distance": np.maximum(anaphor["first_character"] - antecedent["last_character"], 0),
        "turn_distance": anaphor["turn"] - antecedent["turn"],
    }


def _agreement(first: Ints, second: Ints) -> Ints:
    return np.where((first == 0) | (second == 0), 0, 1 + (first == second))


def _overlap(bags: csr_array, earlier: Ints, later: Ints) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The Jaccard index of two bags, and whether one holds the other."""
    sizes = np.diff(bags.indptr)
    shared = np.diff(bags[earlier].multiply(bags[later]).indptr)
    union = np.maximum(sizes[earlier] + sizes[later] - shared, 1)
    return shared / union, shared == np.minimum(sizes[earlier], sizes[later])
