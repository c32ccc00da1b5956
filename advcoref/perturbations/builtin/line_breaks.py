import re
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ..contract import RatedPerturbation
from ..shared.words import in_multiword_tokens, is_lettered, pronouns_of

LINE = 45  # characters, as in a page of two columns
LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ"}
# Before a consonant and a vowel, with two letters on the line and three on the next. Digraphs stay whole.
SYLLABLE = re.compile(r"(?<=\w\w)(?=(?:[cpst]h|(?<![cgpstw])h|[b-df-gj-np-tv-z])[aeiouy])(?=\w{3})")


@dataclass(frozen=True)
class LineBreaks(RatedPerturbation):
    """Text from a PDF: words broken with a hyphen at the ends of lines, and ligatures such as ﬁ."""

    family = "noise"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        spared, fixed = pronouns_of(document, self.text_language), in_multiword_tokens(document)
        room = random.randrange(LINE)
        for position, word in enumerate(document.words):
            pieces = [word]
            is_free = is_lettered(word) and word.lower() not in spared and position not in fixed
            if len(word) > room:
                cuts = [cut.start() for cut in SYLLABLE.finditer(word) if cut.start() < room] * is_free
                if cuts and word[cuts[-1] :].lower() not in spared:
                    pieces = [f"{word[: cuts[-1]]}-", word[cuts[-1] :]]
                room = LINE
            room -= len(pieces[-1]) + 1
            if is_free:
                yield Edit.replace(position, *map(_with_ligatures, pieces))


def _with_ligatures(word: str) -> str:
    return re.sub("|".join(LIGATURES), lambda letters: LIGATURES[letters[0]], word)
