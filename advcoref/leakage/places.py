"""Which of a text's places are replaced, and how each way of writing them follows."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..text.languages.english import DESIGNATORS
from .gazetteer import Gazetteer, Name, place_key
from .orthography import initials, replace_initials, split_ending, written_like

COUNTRY, UNKNOWN = "country", "not in the gazetteer"


class PlaceName(NamedTuple):
    """A place's name. In `the State of New York 's`, `offset` is 3 and `core` is `new york`."""

    offset: int
    core: Name
    full: Name  # with a closing `City` or `County`


class PlaceMap:
    """The places of one text. A name has one replacement, in whichever chains it occurs."""

    def __init__(self, gazetteer: Gazetteer, common_words: frozenset[str]):
        self._gazetteer, self._common_words = gazetteer, common_words
        self.categories: dict[Name, str] = {}
        self._other_names: dict[Name, Name] = {}

    def read(self, words: Sequence[str]) -> PlaceName:
        keys = place_key(split_ending(word)[0] for word in words)
        start = int(keys[0] == "the")
        if keys[start + 1 : start + 2] == ("of",) and keys[start] in DESIGNATORS:
            start += 2
        stop = next((i for i in range(start, len(keys)) if keys[i] in (",", "'s", "’s", "'", "’")), len(keys))
        return PlaceName(start, self._gazetteer.core(keys[start:stop]), keys[start:stop])

    def add(self, names: Sequence[PlaceName], capitals: Iterable[Sequence[str]]) -> str | None:
        """Add one chain's names and acronyms. If they cannot be replaced, return the reason."""
        if any(self._gazetteer.is_country(name.full) for name in names):
            return COUNTRY
        listed = {name: category for name in names if (category := self._gazetteer.category(name.full))}
        if not listed:
            return UNKNOWN
        longest = max(listed, key=lambda name: len(" ".join(name.full)))
        main = self._other_names.get(longest.core, longest.core)
        self.categories.setdefault(main, listed[longest])
        for name in names:
            if not name.core or self.knows(name.core):
                continue
            if self._shortens(name.core, main) or (name not in listed and self._renames(name.core, main)):
                self._other_names[name.core] = main
            elif name in listed:  # a wrong head puts `Ohio` in the chain of `Marion , Ohio`
                self.categories[name.core] = listed[name]
        for short in map(place_key, capitals):
            if _abbreviates(short, main) and not self.knows(short) and not self._gazetteer.is_country(short):
                self._other_names[short] = main
        return None

    def _shortens(self, name: Name, main: Name) -> bool:
        if _abbreviates(name, main) or (len(name) == 1 and main[0].startswith(name[0])):
            return True
        return set(name) < set(main) and not self._common_words.issuperset(name)

    def _renames(self, name: Name, main: Name) -> bool:
        """Whether this is another name for the place, as `Bombay` is and `State` and `Cal.` are not."""
        return len(name) <= len(main) and all(len(w) > 4 and w not in self._common_words for w in name)

    def knows(self, name: Name) -> bool:
        return name in self.categories or name in self._other_names

    def is_listed(self, name: Name) -> bool:
        return self._gazetteer.is_country(name) or self._gazetteer.category(name) is not None

    def is_abbreviated(self, place: Name) -> bool:
        return any(main == place and _abbreviates(name, main) for name, main in self._other_names.items())

    @property
    def longest(self) -> int:
        return max(map(len, self.categories), default=0)

    def rename(self, words: Sequence[str], name: Name, drawn: Mapping[Name, Name]) -> list[str]:
        """A name's words once each place in `categories` has a replacement in `drawn`."""
        main = self._other_names.get(name, name)
        new = drawn[main]
        if _abbreviates(name, main):
            return replace_initials(" ".join(words), initials(new)).split(" ")
        if set(name) < set(main):
            new = tuple(new[main.index(word)] for word in name)
        # An abbreviation's full stop goes with it: `St.` and `Calif.` become whole words.
        return [written_like(word.rstrip("."), part) for word, part in zip(words, new, strict=False)]


def _abbreviates(name: Name, place: Name) -> bool:
    return len(place) > 1 and "".join(name) in (initials(place), initials((*place, "city")))
