"""Draws a text's replacements, preferring names that fit the words around them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from .gazetteer import Name
from .orthography import APOSTROPHES, initials, key, plural, split_ending
from .people import PersonMap
from .places import PlaceMap
from .pools import NameSampler, NameType


@dataclass(frozen=True)
class ContextConstraints:
    """The names whose replacements must fit the article before them or the apostrophe after them."""

    after_article: set[str] = field(default_factory=set)  # `an Oslo firm` needs another vowel
    before_apostrophe: set[str] = field(default_factory=set)  # `Jones '` needs another s

    @classmethod
    def of(cls, words: Sequence[str], changing: Iterable[int]) -> "ContextConstraints":
        constraints = cls()
        for at in changing:
            word = key(words[at])
            if at > 0 and words[at - 1].lower() in ("a", "an"):
                constraints.after_article.add(word)
            following = split_ending(words[at])[1] or "".join(words[at + 1 : at + 2])
            if following in APOSTROPHES and word.endswith("s"):
                constraints.before_apostrophe.add(word)
        return constraints

    def allow(self, old: Name, new: Name) -> bool:
        if old[0] in self.after_article and (old[0][0] in "aeiou") != (new[0][0] in "aeiou"):
            return False
        return old[-1] not in self.before_apostrophe or new[-1].endswith("s")


def draw_people(
    person_map: PersonMap, sampler: NameSampler, constraints: ContextConstraints, taken: frozenset[str]
) -> dict[str, str]:
    def draw(old: str) -> str:
        def suits(new: Name) -> bool:
            if old in person_map.abbreviated and new[0][0] != old[0]:
                return False
            if old in person_map.pluralised and plural(new[0]) in taken:
                return False
            return constraints.allow((old,), new)

        return sampler.draw(NameType(person_map.roles[old]), suits)[0]

    return {old: draw(old) for old in person_map.roles}


def draw_places(
    place_map: PlaceMap, sampler: NameSampler, constraints: ContextConstraints, taken: frozenset[str]
) -> dict[Name, Name]:
    def draw(old: Name) -> Name:
        def suits(new: Name) -> bool:
            acronyms = {initials(new), initials((*new, "city"))} if place_map.is_abbreviated(old) else set()
            return constraints.allow(old, new) and taken.isdisjoint(acronyms)

        return sampler.draw(NameType(place_map.categories[old], len(old)), suits)

    return {old: draw(old) for old in place_map.categories}
