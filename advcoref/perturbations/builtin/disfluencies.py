from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ...core.settings import Share
from ...text.languages import english
from ..contract import RatedPerturbation


@dataclass(frozen=True)
class Disfluencies(RatedPerturbation):
    """Hesitations between words: uh, um, or a small word said twice."""

    family, language = "speech", "en"
    rate: Share = 0.1

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        words, bounds = document.words, {end for mention in document.mentions for end in mention}
        for start, end in document.sentence_spans:
            for position in range(start + 1, end + 1):
                before, word = words[position - 1].lower(), words[position].lower()
                if word[:1].isalnum() and word not in english.CLITICS and before != "-":
                    repeats = before in english.REPEATED_IN_SPEECH and position - 1 not in bounds
                    yield Edit.insert(position, before if repeats else random.choice(english.FILLERS))
