"""Which of a text's places are replaced, and how each way of writing them follows."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .gazetteer import DESIGNATORS, Gazetteer, Name, place_key, without_designator
from .spelling import initials, respell_initials, split_ending, written_like

COUNTRY, UNKNOWN = "country", "not in the gazetteer"


class PlaceName(NamedTuple):
    """In `the State of New York 's` the name's own words begin at 3, and are `new york`."""

    offset: int
    core: Name
    full: Name  # with a closing `City` or `County`

    @classmethod
    def parse(cls, words: Sequence[str]) -> "PlaceName | None":
        keys = place_key(split_ending(word)[0] for word in words)
        start = int(keys[0] == "the")
        if keys[start + 1 : start + 2] == ("of",) and keys[start] in DESIGNATORS:
            start += 2
        stop = next((i for i in range(start, len(keys)) if keys[i] in (",", "'s", "’s", "'", "’")), len(keys))
        full = keys[start:stop]
        return cls(start, without_designator(full), full) if full and full[0] else None


class Atlas:
    """The places of one text. A name has one replacement, in whichever chains it occurs."""

    def __init__(self, gazetteer: Gazetteer):
        self._gazetteer = gazetteer
        self.categories: dict[Name, str] = {}
        self._other_names: dict[Name, Name] = {}
        self.abbreviated: set[Name] = set()

    def add(self, names: Sequence[PlaceName]) -> str | None:
        """Take in the names of one chain, or say why they stay."""
        if any(self._gazetteer.is_country(name.full) for name in names):
            return COUNTRY
        listed = [name for name in names if self._gazetteer.category(name.full)]
        if not listed:
            return UNKNOWN
        longest = max(listed, key=lambda name: len(" ".join(name.full)))
        main = self._other_names.get(longest.core, longest.core)
        self.categories.setdefault(main, self._gazetteer.category(longest.full) or "")
        for name in names:
            if not self.knows(name.core) and len(name.core) <= len(main):
                self._other_names[name.core] = main
                if _abbreviates(name.core, main):
                    self.abbreviated.add(main)
        return None

    @property
    def longest(self) -> int:
        return max(map(len, self.categories), default=0)

    def knows(self, name: Name) -> bool:
        return name in self.categories or name in self._other_names

    def respell(self, words: Sequence[str], name: Name, drawn: Mapping[Name, Name]) -> list[str]:
        """A name's words once each place in `categories` has a replacement in `drawn`."""
        main = self._other_names.get(name, name)
        new = drawn[main]
        if len(name) == 1 and _abbreviates(name, main):
            return [respell_initials(words[0], initials(new))]
        if set(name) <= set(main):
            new = tuple(new[main.index(word)] for word in name) if name != main else new
        # An abbreviation's full stop goes with it: `St.` and `Calif.` become whole words.
        return [written_like(word.rstrip("."), part) for word, part in zip(words, new, strict=False)]


def _abbreviates(name: Name, place: Name) -> bool:
    return len(place) > 1 and name in ((initials(place),), (initials((*place, "city")),))
