from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ...leakage.pools import PoolSplit
from ...text.languages import english
from ..contract import RatedPerturbation
from ..shared.gendered_nouns import swap_nouns
from ..shared.neighbours import with_fitting_neighbours
from ..shared.people import People
from ..shared.pronouns import OPPOSITE, find_pronouns
from ..shared.word_lists import usual_names


@dataclass(frozen=True)
class GenderSwap(RatedPerturbation):
    """Every woman becomes a man and every man a woman: in pronouns, first names, titles and nouns."""

    family, language = "gender", "en"
    part: PoolSplit = "evaluation"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        people, usual = People(document), usual_names(self.part)
        first_names = {word: OPPOSITE[role] for word, role in people.roles.items() if role != "surname"}
        edits = {edit.start: edit for edit in people.rename(people.draw(first_names, usual, random))}
        for pronoun in find_pronouns(document):
            edits[pronoun.position] = pronoun.replaced(english.PARADIGMS[OPPOSITE[pronoun.gender]])
        edits |= {edit.start: edit for edit in swap_nouns(document, people)}
        return (edit._replace(group="all") for edit in with_fitting_neighbours(document, edits.values()))
