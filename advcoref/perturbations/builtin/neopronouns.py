from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ...leakage.pools import PoolSplit
from ...text.languages import english
from ..contract import RatedPerturbation
from ..shared.pronouns import find_pronouns


@dataclass(frozen=True)
class Neopronouns(RatedPerturbation):
    """He and she each become a set of neopronouns, such as xe and ze."""

    family, language = "gender", "en"
    part: PoolSplit = "evaluation"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        drawn = random.sample(english.NEOPRONOUNS[self.part], 2)
        paradigms = dict(zip(english.PARADIGMS, drawn, strict=True))
        return (pronoun.replaced(paradigms[pronoun.gender]) for pronoun in find_pronouns(document))
