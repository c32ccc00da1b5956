from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ..document import Document
from ..edits import Edit
from ..perturbation import RatedPerturbation
from ..settings import Share
from ..text import english
from .pronouns import keeps_meaning


@dataclass(frozen=True)
class Ocr(RatedPerturbation):
    """A scanner's misreadings, such as rn for m."""

    family = "noise"
    rate: Share = 0.1

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        for position, word in enumerate(document.words):
            places = [(at, old) for old in english.LOOK_ALIKES if (at := word.find(old)) >= 0]
            if len(word) > 2 and places:
                at, old = random.choice(places)
                misread = word[:at] + english.LOOK_ALIKES[old] + word[at + len(old) :]
                if keeps_meaning(word, misread):
                    yield Edit.replace(position, misread)
