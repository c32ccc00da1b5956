from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ..document import Document, Span
from ..edits import Edit
from ..leakage.orthography import key, written_like
from ..leakage.pools import PoolSplit
from ..perturbation import RatedPerturbation
from ..text import english
from ..text.tags import find_tags
from .people import People
from .pronouns import OPPOSITE, find_pronouns
from .word_lists import gendered_words, usual_names


@dataclass(frozen=True)
class GenderSwap(RatedPerturbation):
    """Every woman becomes a man and every man a woman: in pronouns, first names, titles and nouns."""

    family, language = "gender", "en"
    part: PoolSplit = "evaluation"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        people, usual = People(document), usual_names(self.part)
        first_names = {word: OPPOSITE[role] for word, role in people.roles.items() if role != "surname"}
        edits = {edit.start: edit for edit in people.rename(people.draw(first_names, usual, random))}
        for pronoun in find_pronouns(document):
            edits[pronoun.position] = pronoun.replaced(english.PARADIGMS[OPPOSITE[pronoun.gender]])
        edits |= {edit.start: edit for edit in _nouns(document, people)}
        return (edit._replace(group="all") for edit in edits.values())


def _nouns(document: Document, people: People) -> Iterable[Edit]:
    words, counterparts, names = document.words, gendered_words(), {*people.positions, *people.in_other_names}
    places = [at for at, word in enumerate(words) if key(word) in counterparts and at not in names]
    tags = find_tags(document, [Span(at, at) for at in places])
    for at in places:
        word, following = key(words[at]), "".join(words[at + 1 : at + 3]).lstrip(".")
        if word in english.SWAPPED_TITLES and words[at][0].isupper() and following[:1].isupper():
            yield Edit.replace(at, written_like(words[at], english.SWAPPED_TITLES[word]))
        elif counterparts[word] and (tags[at].startswith("NN") or word.endswith("male")):
            yield Edit.replace(at, written_like(words[at], counterparts[word]))
