from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ..contract import RatedPerturbation


@dataclass(frozen=True)
class LowerCase(RatedPerturbation):
    """Text typed with no capitals."""

    family = "noise"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        return (Edit.replace(position, word.lower()) for position, word in enumerate(document.words))
