from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ..document import Document
from ..edits import Edit
from ..leakage.orthography import written_like
from ..leakage.pools import PoolSplit
from ..perturbation import RatedPerturbation
from ..settings import Share
from .pronouns import keeps_meaning
from .word_lists import misspellings


@dataclass(frozen=True)
class Misspellings(RatedPerturbation):
    """Spelling mistakes that people have really made."""

    family, language = "noise", "en"
    rate: Share = 0.2
    part: PoolSplit = "evaluation"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        known = misspellings(self.part)
        for position, word in enumerate(document.words):
            if (forms := known.get(word.lower())) and keeps_meaning(word, wrong := random.choice(forms)):
                yield Edit.replace(position, written_like(word, wrong))
