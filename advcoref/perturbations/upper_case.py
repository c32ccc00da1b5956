from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ..document import Document
from ..edits import Edit
from ..perturbation import RatedPerturbation


@dataclass(frozen=True)
class UpperCase(RatedPerturbation):
    """Text typed all in capitals."""

    family = "noise"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        return (Edit.replace(position, word.upper()) for position, word in enumerate(document.words))
