"""Reads a person's name out of a labelled span, which may hold titles and numerals, or no name at all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..text.languages.english import (
    ALSO_SURNAMES,
    DEMONYMS,
    DEPUTIES,
    NEVER_NAMES,
    SURNAME_PARTICLES,
    SURNAME_TITLES,
    TITLES,
    TITLES_BEFORE_OF,
)
from .name_lists import NameLists
from .orthography import is_initials, key

_NUMERAL = re.compile(r"(?=..)X{0,2}(IX|IV|V?I{0,3})\.?")


class PersonName(NamedTuple):
    words: tuple[str, ...]  # as written, with initials and without titles
    title: str = ""  # the folded word before them

    @property
    def keys(self) -> list[str]:
        """The words that can be replaced."""
        return [key(word) for word in self.words if not is_initials(word) and len(word) > 1]


@dataclass(frozen=True)
class NameReader:
    lists: NameLists
    common_words: frozenset[str]  # those that the texts also write without a capital

    def read(self, words: Sequence[str], start: int, end: int) -> PersonName | None:
        """The name in words `start` to `end`. `the Petitioner` and `Irish American` are none."""
        positions = [start + offset for offset in name_positions(words[start : end + 1])]
        while len(positions) > 1 and self._only_describes(words[positions[0]]):
            del positions[0]
        if not positions or _is_an_office(words, positions):
            return None
        before = [word for word in words[max(positions[0] - 2, 0) : positions[0]] if word != "."]
        name = PersonName(tuple(words[at] for at in positions), key(before[-1]) if before else "")
        return name if name.keys and self._is_a_name(name) else None

    def _is_a_name(self, name: PersonName) -> bool:
        first, last = name.keys[0], name.keys[-1]
        if name.title in SURNAME_TITLES and len(name.words) == 1:
            return True
        if len(name.words) > 1 and last in TITLES - ALSO_SURNAMES:  # High Chancellor, ESA Director
            is_plain = first in self.common_words or name.words[0].isupper()
            return first in self.lists.census_first_names or not is_plain
        if DEMONYMS.issuperset(word.removesuffix("s") for word in name.keys):
            return False
        if len(name.words) > 1 or self.lists.is_usual(last):
            return True
        if name.title in ("the", "a", "an"):
            return last.endswith("s") and last not in self.common_words  # the Brontës
        return last not in self.common_words or name.title in TITLES or name.words[0].islower()

    def _only_describes(self, word: str) -> bool:
        folded = key(word)
        is_plain = folded in self.common_words and word[0].isupper() and not self.lists.is_usual(folded)
        return not is_initials(word) and (is_plain or folded in DEMONYMS or folded in SURNAME_PARTICLES)


def _is_an_office(words: Sequence[str], positions: Sequence[int]) -> bool:
    """Whether the words name a post: `Dean for Education`, but not `James Dean of Indiana`."""
    last = positions[-1]
    following = words[last + 1 : last + 3]
    is_lone = len(positions) == 1 or key(words[last - 1]) in DEPUTIES
    has_domain = len(following) == 2 and following[0] in ("of", "for") and following[1][:1].isupper()
    return is_lone and has_domain and key(words[last]) in TITLES_BEFORE_OF - TITLES


def name_positions(words: Sequence[str]) -> list[int]:
    """Where the name's own words and initials are: `Dr. J. van Dam Jr.` gives those of `J.` and `Dam`."""
    keys = [key(word) for word in words]
    start = 0
    while start < len(keys) and (keys[start] in TITLES or keys[start] == "."):
        start += 1
    if "of" in keys[1:] and TITLES_BEFORE_OF.issuperset(keys[: keys.index("of")]):
        start = keys.index("of") + 1  # the Earl of Derby is called Derby
    elif start == len(keys) > 1 and keys[-1] in ALSO_SURNAMES and not SURNAME_TITLES.isdisjoint(keys):
        start -= 1
    stop = next((i for i in range(start + 1, len(keys)) if keys[i] in ("of", "the", ",")), len(keys))
    capitals = any(word[:1].isupper() for word in words[start:stop])
    positions = [i for i in range(start, stop) if _is_name_word(words[i], capitals)]
    # In `Harbour Commissioner Ann Lee` the name follows a later title.
    title = max((i for i in positions[:-1] if keys[i] in TITLES and keys[i] not in ALSO_SURNAMES), default=-1)
    return [i for i in positions if i > title]


def _is_name_word(word: str, capitals: bool) -> bool:
    letters = word.lstrip("*")  # GAP's sign for a letter outside ASCII
    if not letters[:1].isalpha() or any(map(str.isdigit, word)):
        return False
    if key(word) in NEVER_NAMES or _NUMERAL.fullmatch(word):
        return False
    # Among capitals, a word without one is a particle, as `van` is and `al-Rashid` is not.
    return not capitals or word != word.lower() or word != letters
