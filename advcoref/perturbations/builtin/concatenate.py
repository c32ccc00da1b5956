from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from ...core.document import Document
from ...core.edits import join_documents
from ..contract import Changed, Perturbation


@dataclass(frozen=True)
class Concatenate(Perturbation):
    """Documents end to end, `size` at a time, with others of their genre where there are any."""

    family = "discourse"
    size: Annotated[int, Field(ge=2, le=1000)] = 2

    def apply(self, documents: Sequence[Document], seed: int) -> list[Changed]:
        order = sorted(
            range(len(documents)),
            key=lambda n: (documents[n].genre or "", self.random(documents[n], seed).random()),
        )
        changed = []
        for first in range(0, len(order), self.size):
            group, word_maps, offset = sorted(order[first : first + self.size]), {}, 0
            for number in group:
                stop = offset + len(documents[number].words)
                word_maps[number], offset = [range(at, at + 1) for at in range(offset, stop)], stop
            joined = join_documents([documents[n] for n in group]) if len(group) > 1 else documents[group[0]]
            changed.append(Changed(joined, word_maps))
        return changed
