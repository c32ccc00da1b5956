from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import get_args

from ...core.document import Document
from ...core.edits import Edit
from ...leakage.pools import PoolSplit
from ..contract import RatedPerturbation
from ..shared.people import People, with_fitting_neighbours
from ..shared.word_lists import Origin, names_by_origin


@dataclass(frozen=True)
class NamesByOrigin(RatedPerturbation):
    """People get the commonest names of one part of the world: `origin`, or else one for each document."""

    family, language = "names", "en"
    origin: Origin | None = None
    part: PoolSplit = "evaluation"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        pools = names_by_origin(self.part)[self.origin or random.choice(get_args(Origin))]
        people = People(document)
        return with_fitting_neighbours(document, people.rename(people.draw(people.roles, pools, random)))
