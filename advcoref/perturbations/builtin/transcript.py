from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from unicodedata import category

from ...core.document import Document
from ...core.edits import Edit
from ..contract import RatedPerturbation
from ..shared.words import mention_pieces

SPOKEN_MARKS = "%&#@"


@dataclass(frozen=True)
class Transcript(RatedPerturbation):
    """As a speech recogniser writes: no capitals and no punctuation."""

    family = "speech"

    def respell(self, word: str) -> str:
        return word.lower()

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        marks = {position for position, word in enumerate(document.words) if _is_punctuation(word)}
        spoken = list(accumulate((at not in marks for at in range(len(document.words))), initial=0))
        stripped = {
            mention: (spoken[mention.start], spoken[mention.end + 1]) for mention in document.mentions
        }
        counts = Counter(stripped.values())
        for mention, (start, stop) in stripped.items():
            # Keep a mention's punctuation if it would otherwise be empty, or equal to another.
            if start == stop or counts[start, stop] > 1:
                marks -= {*mention}
        for piece in mention_pieces(document):
            marks -= {piece.start, piece.end} if spoken[piece.start] == spoken[piece.end + 1] else set()
        for position, word in enumerate(document.words):
            yield Edit.replace(position) if position in marks else Edit.replace(position, word.lower())


def _is_punctuation(word: str) -> bool:
    is_escape = word.upper() in ("-LRB-", "-RRB-", "-LSB-", "-RSB-", "``")
    return is_escape or all(category(mark)[0] == "P" and mark not in SPOKEN_MARKS for mark in word)
