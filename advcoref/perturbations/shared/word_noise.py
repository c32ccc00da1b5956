"""What typos, misspellings and misreadings share: they damage single words, and spare pronouns."""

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
