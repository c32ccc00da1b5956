from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ...core.document import Document
from ...core.edits import Edit
from ...leakage.orthography import key, written_like
from ...leakage.pools import PoolSplit, part_of
from ...text.languages import english
from ..contract import RatedPerturbation
from ..shared.people import People


@dataclass(frozen=True)
class NameVariants(RatedPerturbation):
    """Once a person has been named, a later mention has a nickname or an initial: Bob, or R. Lee."""

    family, language = "names", "en"
    part: PoolSplit = "evaluation"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        people, words = People(document), document.words
        named: set[str] = set()
        bearers: defaultdict[str, set[str]] = defaultdict(set)  # the first names that go with each surname
        for position in people.positions:
            if people.role(position) in ("male", "female") and people.role(position + 1) == "surname":
                bearers[key(words[position + 1])].add(key(words[position]))
        for position in people.positions:
            word, role = key(words[position]), people.role(position)
            short = english.SHORT_FORMS.get(word) if part_of(word) == self.part else None
            variants: list[tuple[str, ...]] = []
            if role == "surname":
                is_alone = not (position and words[position - 1][:1].isupper()) and position in people.starts
                if is_alone and len(bearers[word]) == 1 and bearers[word] <= named:
                    variants.append((f"{min(bearers[word])[0].upper()}.", words[position]))
            elif role and word in named:
                if short and short not in people.taken:
                    variants.append((written_like(words[position], short),))
                if people.role(position + 1) == "surname" and len(bearers[key(words[position + 1])]) == 1:
                    variants.append((f"{words[position][0].upper()}.",))
            named.add(word)
            if variants:
                yield Edit.replace(position, *random.choice(variants))
