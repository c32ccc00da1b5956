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
CHANGES = (
    ("gender-swap", "neopronouns", "gender-swap+singular-they"),
    ("typos", "misspellings", "ocr"),
    ("upper-case", "lower-case", None),
)


@dataclass(frozen=True)
class Robust(TextAdversary, Perturbation):
    """The recommended recipe: changes of gender, spelling and case, mixed into a few copies of each text."""

    language = "en"

    share: Share = 0.75

    def apply(self, documents: Sequence[Document], seed: int) -> list[Changed]:
        numbers = defaultdict[str, list[int]](list)
        for number, document in enumerate(documents):
            numbers[_changes(document, seed)].append(number)
        groups = ((parse_perturbation(spec, part="training"), chosen) for spec, chosen in numbers.items())
        return apply_to_some(groups, documents, seed, self.text_language)


def _changes(document: Document, seed: int) -> str:
    """A document's copies take each row's changes in turn, so that three copies hold them all."""
    random = Random(document.doc_key)
    return "+".join(filter(None, (row[(random.randrange(len(row)) + seed) % len(row)] for row in CHANGES)))
