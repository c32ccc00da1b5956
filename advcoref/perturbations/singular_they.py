from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ..document import Document
from ..edits import Edit
from ..perturbation import RatedPerturbation
from ..text import english
from .agreement import plural_verbs
from .pronouns import find_pronouns


@dataclass(frozen=True)
class SingularThey(RatedPerturbation):
    """One of he and she becomes they, and its verbs agree. The other stays, to keep people apart."""

    family, language = "gender", "en"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        pronouns = [own for own in find_pronouns(document) if not own.is_generic]
        labelled = {mention.start for mention in document.mentions if mention.start == mention.end}
        genders = sorted({own.gender for own in pronouns if own.position in labelled})
        gender = random.choice(genders or ["female", "male"])
        edits: dict[int, Edit] = {}
        for pronoun in (own for own in pronouns if own.gender == gender):
            edits[pronoun.position] = pronoun.replaced(english.THEY)
            for verb, plural in plural_verbs(pronoun).items():
                edits[verb] = Edit.replace(verb, plural, group=gender)
        return edits.values()
