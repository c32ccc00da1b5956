"""What the changes of case and of accents share: they treat every word alike."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ..contract import RatedPerturbation


@dataclass(frozen=True)
class Respelling(RatedPerturbation):
    """Writes each word as `respell` says."""

    family = "noise"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        return (Edit.replace(position, self.respell(word)) for position, word in enumerate(document.words))
