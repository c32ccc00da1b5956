from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from advcoref.adversarial.augmentation import TextAdversary, apply_to_some
from advcoref.core.document import Document
from advcoref.core.settings import Share
from advcoref.perturbations.contract import Changed, Perturbation
from advcoref.perturbations.sets import PerturbationSet, parse_perturbation

from .relatives import Relatives

# A copy gets one change from each row, in this order. The speech family stays out, to show what carries over.
# Each row is the first of its choices that suits the language.
ROWS = (
    (
        ("gender-swap", "neopronouns", "gender-swap+singular-they"),
        ("rename", "quotation-marks", "rename"),
        ("quotation-marks", None, None),
    ),
    (("relatives",), (None,)),
    (
        ("typos", "misspellings+typos:rate=0.05", "ocr+typos:rate=0.05"),
        ("typos", "no-diacritics", "ocr"),
    ),
    ((None, "lower-case", "upper-case", None, "lower-case", None, None, "lower-case", "lower-case"),),
)
Row = Sequence[str | None]


@dataclass(frozen=True)
class Robust(TextAdversary, Perturbation):
    """The recommended recipe: a few copies of each text, with other genders, relatives, spelling and case."""

    share: Share = 0.75

    def apply(self, documents: Sequence[Document], seed: int) -> list[Changed]:
        numbers = defaultdict[Row, list[int]](list)
        language = self.lists.code
        rows = [next(row for row in choices if not _joined(row).unsuited(language)) for choices in ROWS]
        for number, document in enumerate(documents):
            # A document's copies take each row's changes in turn, from a start that its key decides.
            random = Random(document.doc_key)
            numbers[tuple(row[(random.randrange(len(row)) + seed) % len(row)] for row in rows)].append(number)
        groups = ((_joined(specs), chosen) for specs, chosen in numbers.items())
        return apply_to_some(groups, documents, seed, self.text_language)


def _joined(specs: Row) -> PerturbationSet:
    members: list[tuple[str, Perturbation]] = []
    for spec in filter(None, specs):
        is_relatives = spec == "relatives"  # it is for training alone, so it is no installed perturbation
        members += (
            [(spec, Relatives())] if is_relatives else parse_perturbation(spec, part="training").members
        )
    return PerturbationSet(tuple(members))
