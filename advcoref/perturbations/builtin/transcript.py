from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from unicodedata import category

from ...core.document import Document
from ...core.edits import Edit
from ...text.languages import english
from ..contract import RatedPerturbation


@dataclass(frozen=True)
class Transcript(RatedPerturbation):
    """As a speech recogniser writes: no capitals and no punctuation."""

    family = "speech"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        marks = {position for position, word in enumerate(document.words) if _is_punctuation(word)}
        spoken = list(accumulate((at not in marks for at in range(len(document.words))), initial=0))
        stripped = {
            mention: (spoken[mention.start], spoken[mention.end + 1]) for mention in document.mentions
        }
        counts = Counter(stripped.values())
        for mention, (start, stop) in stripped.items():
            # Without its marks it would be nothing, or another mention.
            if start == stop or counts[start, stop] > 1:
                marks -= {*mention}
        for position, word in enumerate(document.words):
            yield Edit.replace(position) if position in marks else Edit.replace(position, word.lower())


def _is_punctuation(word: str) -> bool:
    is_escape = word.upper() in ("-LRB-", "-RRB-", "-LSB-", "-RSB-", "``")
    return is_escape or all(category(mark)[0] == "P" and mark not in english.SPOKEN_MARKS for mark in word)
