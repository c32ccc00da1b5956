"""Draws a text's replacements, preferring names that fit the words around them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from .gazetteer import Name
from .people import Cast
from .places import Atlas
from .pools import Kind, Urn
from .spelling import APOSTROPHES, initials, key, plural, split_ending


@dataclass(frozen=True)
class Surroundings:
    """What the words that stay ask of the words that change."""

    after_article: set[str] = field(default_factory=set)  # `an Oslo firm` needs another vowel
    before_apostrophe: set[str] = field(default_factory=set)  # `Jones '` needs another s

    @classmethod
    def of(cls, words: Sequence[str], changing: Iterable[int]) -> "Surroundings":
        found = cls()
        for at in changing:
            word = key(words[at])
            if at > 0 and words[at - 1].lower() in ("a", "an"):
                found.after_article.add(word)
            following = split_ending(words[at])[1] or "".join(words[at + 1 : at + 2])
            if following in APOSTROPHES and word.endswith("s"):
                found.before_apostrophe.add(word)
        return found

    def allow(self, old: Name, new: Name) -> bool:
        if old[0] in self.after_article and (old[0][0] in "aeiou") != (new[0][0] in "aeiou"):
            return False
        return old[-1] not in self.before_apostrophe or new[-1].endswith("s")


def draw_people(cast: Cast, urn: Urn, around: Surroundings, taken: frozenset[str]) -> dict[str, str]:
    def draw(old: str) -> str:
        def suits(new: Name) -> bool:
            if old in cast.abbreviated and new[0][0] != old[0]:
                return False
            if old in cast.pluralised and plural(new[0]) in taken:
                return False
            return around.allow((old,), new)

        return urn.draw(Kind(cast.roles[old]), suits)[0]

    return {old: draw(old) for old in cast.roles}


def draw_places(atlas: Atlas, urn: Urn, around: Surroundings, taken: frozenset[str]) -> dict[Name, Name]:
    def draw(old: Name) -> Name:
        def suits(new: Name) -> bool:
            spellings = {initials(new), initials((*new, "city"))} if atlas.is_abbreviated(old) else set()
            return around.allow(old, new) and taken.isdisjoint(spellings)

        return urn.draw(Kind(atlas.categories[old], len(old)), suits)

    return {old: draw(old) for old in atlas.categories}
