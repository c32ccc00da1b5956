from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ...core.settings import Share
from ..contract import RatedPerturbation

SMALL_WORDS = ("ADP", "CCONJ", "SCONJ")  # by their tags, for a language that lists none


@dataclass(frozen=True)
class Disfluencies(RatedPerturbation):
    """Hesitations between words: uh, um, or a small word said twice."""

    family = "speech"
    rate: Share = 0.1

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        words, lists = document.words, self.lists
        bounds = {end for mention in document.mentions for end in mention}
        tags = document.syntax if document.syntax and not lists.repeated_in_speech else None
        inside = {at for start, end in document.multiword_tokens for at in range(start + 1, end + 1)}
        for start, end in document.sentence_spans:
            for position in range(start + 1, end + 1):
                before, word = words[position - 1].lower(), words[position].lower()
                is_joined = word in lists.clitics or position in inside or before == "-" or _is_elided(before)
                if is_joined or not word[:1].isalnum():
                    continue
                is_small = (
                    tags[position - 1].upos in SMALL_WORDS if tags else before in lists.repeated_in_speech
                )
                if is_small and position - 1 not in bounds and position - 1 not in inside:
                    yield Edit.insert(position, before)
                elif lists.fillers:
                    yield Edit.insert(position, random.choice(lists.fillers))


def _is_elided(word: str) -> bool:
    """As French `l'` is."""
    return word[:-1].isalpha() and word[-1] in "'’"
