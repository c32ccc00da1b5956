"""Cross-validation by document: which documents a fold trains on, chooses on and tests on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from ..core.document import Document
from ..core.errors import AdvcorefError

DEV_SHARE = 0.1  # of all the documents
_SPEC = re.compile(r"(.+):fold([0-9]{1,9})of([0-9]{1,9})(?::seed([0-9]{1,18}))?", re.DOTALL)


@dataclass(frozen=True)
class Fold:
    """One of `folds` parts, counted from 1. Each seed deals the documents anew."""

    number: int
    folds: int
    seed: int = 0

    def __post_init__(self) -> None:
        if self.folds < 2 or not 1 <= self.number <= self.folds:
            raise AdvcorefError(
                f"There is no fold {self.number} of {self.folds}. There are two or more, counted from 1."
            )

    def __str__(self) -> str:
        return f"fold{self.number}of{self.folds}" + f":seed{self.seed}" * bool(self.seed)

    def positions(self, documents: Sequence[Document]) -> dict[str, list[int]]:
        """Where each split's documents lie. The deal depends on their keys, and not on their order."""
        if len(documents) < 2 * self.folds:
            raise AdvcorefError(
                f"{self.folds} folds need at least {2 * self.folds} documents, not {len(documents)}."
            )
        order = sorted(range(len(documents)), key=lambda position: documents[position].doc_key)
        Random(self.seed).shuffle(order)
        parts = [order[first :: self.folds] for first in range(self.folds)]
        rest = [position for part in (*parts[self.number :], *parts[: self.number - 1]) for position in part]
        size = max(1, round(DEV_SHARE * len(documents)))
        return {
            "train": sorted(rest[size:]),
            "dev": sorted(rest[:size]),
            "test": sorted(parts[self.number - 1]),
        }


def split_off_fold(source: str) -> tuple[str, Fold | None]:
    """`ontogum:fold2of5:seed1` as the corpus's own name or path, and the fold."""
    if not (match := _SPEC.fullmatch(source)):
        return source, None
    return match[1], Fold(int(match[2]), int(match[3]), int(match[4] or 0))
