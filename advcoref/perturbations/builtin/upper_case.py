from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ..contract import RatedPerturbation


@dataclass(frozen=True)
class UpperCase(RatedPerturbation):
    """Text typed all in capitals."""

    family = "noise"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        return (Edit.replace(position, word.upper()) for position, word in enumerate(document.words))
