from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ..contract import RatedPerturbation

STRAIGHT = '"'
TYPOGRAPHIC = frozenset([*"“”„‟«»「」『』", "``", "''"])


@dataclass(frozen=True)
class QuotationMarks(RatedPerturbation):
    """Typographic quotation marks become straight ones, and a pair of straight ones the language's own."""

    family = "noise"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        for start, end in document.sentence_spans:
            positions = range(start, end + 1)
            for at in positions:
                if document.words[at] in TYPOGRAPHIC:
                    yield Edit.replace(at, STRAIGHT, group=start)
            straight = [at for at in positions if document.words[at] == STRAIGHT]
            if len(straight) % 2 == 0:  # or else it is unclear which of them open
                for number, at in enumerate(straight):
                    yield Edit.replace(at, self.lists.quotation_marks[number % 2], group=start)
