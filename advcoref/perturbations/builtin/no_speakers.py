from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...core.document import Document
from ..contract import Changed, Perturbation


@dataclass(frozen=True)
class NoSpeakers(Perturbation):
    """Nobody is known to speak, and no turn is marked."""

    family = "speech"

    def apply(self, documents: Sequence[Document], seed: int) -> list[Changed]:
        return [
            Changed.edited(number, replace(document, speakers=None, turns=None))
            for number, document in enumerate(documents)
        ]
