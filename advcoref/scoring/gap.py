"""GAP's figures, as its official scorer computes them: two decisions an example, pooled by gender."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from ..core.errors import AdvcorefError
from ..data.formats.gap import GapExample
from .alignment import report
from .ratios import Booleans, Floats, Score, score

Answers = Mapping[str, tuple[bool | None, bool | None]]

GENDERS = ("masculine", "feminine")
# A letter for each (gold, answer). A missing answer is a false negative even where gold is FALSE.
LETTERS = {
    (True, True): "T",
    (False, True): "f",
    (True, False): "t",
    (False, False): "F",
    (True, None): "m",
    (False, None): "n",
}
OUTCOMES = {"true_positives": "T", "false_positives": "f", "false_negatives": "tmn", "true_negatives": "F"}
WIDTH = len(GENDERS) * len(OUTCOMES)
NOTICES = {
    "missing_examples": "Examples missing from the response, each scored as two false negatives",
    "missing_decisions": "Answers that are neither TRUE nor FALSE, each scored as a false negative",
    "extra_examples": "Response IDs that the key lacks, and not scored",
}


@dataclass(frozen=True)
class GapTally:
    """How each decision went. It holds no IDs and no text."""

    genders: str  # "m" or "f" for each example
    decisions: str  # two of LETTERS for each example: A, then B
    problems: Mapping[str, int] = field(default_factory=dict)

    @property
    def counts(self) -> Floats:
        """[examples, GENDERS x OUTCOMES]"""
        outcomes = np.stack([self._among(letters).sum(axis=1) for letters in OUTCOMES.values()], axis=1)
        genders = np.array(list(self.genders), dtype=str)[:, None]
        return np.hstack([outcomes * (genders == gender[0]) for gender in GENDERS]).astype(float)

    @property
    def correct(self) -> Booleans:
        """[examples, 2]"""
        return self._among("TF")

    @property
    def chosen(self) -> Booleans:
        """[examples, 2]: where the answer was TRUE."""
        return self._among("Tf")

    def scores(self) -> dict[str, Any]:
        """Unrounded percentages. `always_true` is the floor: what answering TRUE to everything scores."""
        totals = self.counts.sum(axis=0)
        figures = {name: value.to_json() for name, value in gap_scores(totals).items()}
        masculine, feminine = (figures[gender]["f1"] for gender in GENDERS)
        always_true = GapTally(self.genders, self.decisions.translate(str.maketrans("tmFn", "TTff")))
        floor = gap_scores(always_true.counts.sum(axis=0))
        return {
            **{
                name: figures[name] | dict(zip(OUTCOMES, map(int, outcomes), strict=True))
                for name, outcomes in _by_gender(totals).items()
            },
            "bias": feminine / masculine if feminine and masculine else None,
            "always_true": {name: value.to_json() for name, value in floor.items()},
            "examples": len(self.genders),
            "problems": dict(self.problems),
        }

    def to_json(self) -> dict[str, Any]:
        return {"genders": self.genders, "decisions": self.decisions, "problems": dict(self.problems)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(stored["genders"], stored["decisions"], stored["problems"])

    def _among(self, letters: str) -> Booleans:
        return np.isin(np.array(list(self.decisions), dtype=str), list(letters)).reshape(len(self.genders), 2)


def score_gap(key: Sequence[GapExample], answers: Answers) -> GapTally:
    require_labels(key)
    ids = {example.id for example in key}
    if answers and ids.isdisjoint(answers):
        raise AdvcorefError(
            f"No ID of the response (such as {next(iter(answers))!r}) is in the key. "
            "Check that both hold the same split."
        )
    faults = {
        "missing_examples": [example.id for example in key if example.id not in answers],
        "missing_decisions": [e.id for e in key for answer in answers.get(e.id, ()) if answer is None],
        "extra_examples": [name for name in answers if name not in ids],
    }
    gold = (bool(label) for example in key for label in (example.a_coref, example.b_coref))
    answered = (answer for example in key for answer in answers.get(example.id, (None, None)))
    decisions = (LETTERS[pair] for pair in zip(gold, answered, strict=True))
    genders = "".join(example.gender[0] for example in key)
    return GapTally(genders, "".join(decisions), report(faults, NOTICES))


def require_labels(key: Sequence[GapExample]) -> None:
    for example in key:
        if example.a_coref is None or example.b_coref is None:
            raise AdvcorefError(f"{example.id} cannot be scored: give A-coref and B-coref as TRUE or FALSE.")


def gap_scores(totals: Floats) -> dict[str, Score]:
    """Overall, masculine and feminine scores from summed counts: [..., WIDTH] to [...]."""
    return {
        name: score(hits, hits + misses, hits, hits + false_alarms)
        for name, (hits, false_alarms, misses, _) in _by_gender(totals).items()
    }


def _by_gender(totals: Floats) -> dict[str, Floats]:
    """[..., WIDTH] to [OUTCOMES, ...] for each group."""
    masculine, feminine = np.split(np.moveaxis(totals, -1, 0), len(GENDERS))
    return {"overall": masculine + feminine, "masculine": masculine, "feminine": feminine}
