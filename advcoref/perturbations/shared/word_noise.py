"""The bases of the perturbations that change one word at a time."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ..contract import RatedPerturbation
from .words import pronouns_of


@dataclass(frozen=True)
class WordNoise(RatedPerturbation):
    """Damages single words. It never damages or makes a pronoun, as that would falsify the labels."""

    family = "noise"

    def damage(self, word: str, random: Random) -> str:
        """The word with a mistake in it, or as it is."""
        return word

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        spared = pronouns_of(document, self.text_language)
        for position, word in enumerate(document.words):
            damaged = self.damage(word, random)
            if damaged != word and spared.isdisjoint((word.lower(), damaged.lower())):
                yield Edit.replace(position, damaged)


@dataclass(frozen=True)
class Respelling(RatedPerturbation):
    """Writes each word as `respell` says."""

    family = "noise"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        return (Edit.replace(position, self.respell(word)) for position, word in enumerate(document.words))
