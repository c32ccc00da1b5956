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
class Typos(RatedPerturbation):
    """A typing slip: a letter is dropped, doubled, swapped with the next, or struck one key off."""

    family = "noise"
    rate: Share = 0.1

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        for position, word in enumerate(document.words):
            if len(word) > 2 and word.isalpha() and keeps_meaning(word, slip := _slip(word, random)):
                yield Edit.replace(position, slip)


def _slip(word: str, random: Random) -> str:
    at = random.randrange(1, len(word))  # a first letter is seldom mistyped
    before, letter, after = word[:at], word[at], word[at + 1 :]
    slips = [before + after, before + 2 * letter + after]
    if after:
        slips.append(before + after[0] + letter + after[1:])
    for row in english.KEYBOARD:
        if (key := row.find(letter.lower())) >= 0:
            neighbour = random.choice(row[max(key - 1, 0) : key] + row[key + 1 : key + 2])
            slips.append(before + (neighbour.upper() if letter.isupper() else neighbour) + after)
    return random.choice(slips)
