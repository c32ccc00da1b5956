from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ...core.settings import Share
from ..contract import RatedPerturbation
from ..shared.words import in_multiword_tokens, is_lettered, pronouns_of


@dataclass(frozen=True)
class SplitWords(RatedPerturbation):
    """A stray space inside a word, as in text taken from a PDF."""

    family = "noise"
    rate: Share = 0.05

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        spared, fixed = pronouns_of(document, self.text_language), in_multiword_tokens(document)
        for position, word in enumerate(document.words):
            shortest = 1 if word.lower() == word.upper() else 2  # without case, one sign may be a word
            cuts = [at for at in range(shortest, len(word) - shortest + 1) if word[at].isalpha()]
            if cuts and is_lettered(word) and position not in fixed:
                at = random.choice(cuts)
                if spared.isdisjoint(piece.lower() for piece in (word, word[:at], word[at:])):
                    yield Edit.replace(position, word[:at], word[at:])
