from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from advcoref.adversarial.augmentation import TextAdversary, apply_to_some
from advcoref.core.document import Document
from advcoref.core.settings import Share
from advcoref.perturbations.contract import Changed, Perturbation
from advcoref.perturbations.sets import parse_perturbation

# A copy gets one change from each row. The speech family stays out, to show what carries over.
# Each row is the first of its choices that suits the language.
ROWS = (
    (
        ("gender-swap", "neopronouns", "gender-swap+singular-they"),
        ("rename", "quotation-marks", "rename"),
        ("quotation-marks", None, None),
    ),
    (("typos", "misspellings", "ocr"), ("typos", "no-diacritics", "ocr")),
    (("upper-case", "lower-case", None),),
)
Row = Sequence[str | None]


@dataclass(frozen=True)
class Robust(TextAdversary, Perturbation):
    """The recommended recipe: changes of gender or names, spelling and case, in a few copies of each text."""

    share: Share = 0.75

    def apply(self, documents: Sequence[Document], seed: int) -> list[Changed]:
        numbers = defaultdict[str, list[int]](list)
        rows = [next(row for row in choices if _suits(row, self.lists.code)) for choices in ROWS]
        for number, document in enumerate(documents):
            numbers[_changes(rows, document, seed)].append(number)
        groups = ((parse_perturbation(spec, part="training"), chosen) for spec, chosen in numbers.items())
        return apply_to_some(groups, documents, seed, self.text_language)


def _suits(row: Row, language: str) -> bool:
    return not parse_perturbation("+".join(filter(None, row))).unsuited(language)


def _changes(rows: Sequence[Row], document: Document, seed: int) -> str:
    """A document's copies take each row's changes in turn, so that three copies hold them all."""
    random = Random(document.doc_key)
    return "+".join(filter(None, (row[(random.randrange(len(row)) + seed) % len(row)] for row in rows)))
