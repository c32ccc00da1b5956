from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ...leakage.pools import PoolSplit
from ..contract import RatedPerturbation
from ..shared.people import People, with_fitting_neighbours
from ..shared.word_lists import Pools, names_by_opening


@dataclass(frozen=True)
class SimilarNames(RatedPerturbation):
    """Different people get names that begin alike, such as Marla, Marta and Marvin Marsh."""

    family, language = "names", "en"
    part: PoolSplit = "evaluation"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        people = People(document)
        if people.count < 2:
            return ()
        needed = Counter(people.roles.values())

        def served(pools: Pools) -> int:
            return sum(min(len(pools[role]), count) for role, count in needed.items())

        choices = names_by_opening(self.part)
        most = max(map(served, choices))
        pools = random.choice([candidate for candidate in choices if served(candidate) == most])
        edits = people.rename(people.draw(people.roles, pools, random))
        return (edit._replace(group="all") for edit in with_fitting_neighbours(document, edits))
