"""Which names are places and of what category, and which of them can stand in for another."""

import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from ..core.files import file_hash
from ..text.languages.english import DESIGNATORS, LANDS, NOT_A_PLACE_ALONE
from . import geonames
from .geonames import CITY, COUNTRY, STATE, Place
from .name_lists import ListVersion
from .orthography import fold

log = logging.getLogger(__name__)

Name = tuple[str, ...]  # folded words

_PLAIN_WORD = re.compile(r"(?=.*[aeiouy])[a-z]{3,14}")
_GREAT_CITY = 500_000
# A word in this many names is a common noun of its language, as `Comuna` and `Municipio` are.
_GENERIC = 25


def place_key(words: Iterable[str]) -> Name:
    folded = tuple(fold(word).replace(".", "") for word in words)
    return tuple("saint" if word == "st" else word for word in folded)


class Gazetteer:
    def __init__(self, places: Iterable[Place], sources: tuple[ListVersion, ...]):
        self.sources = sources
        self._countries = {(), *map(_listed, LANDS)}  # a label with no name in it stays, as a country does
        self._populations: dict[Name, dict[str, int]] = defaultdict(dict)
        for place in places:
            if place.category == COUNTRY:
                self._countries.add(_listed(place.name))
            else:
                known = self._populations[self.core(_listed(place.name))]
                known[place.category] = max(known.get(place.category, 0), place.population)
        self._stand_ins = self._find_stand_ins()

    def is_country(self, name: Name) -> bool:
        return name in self._countries

    def core(self, name: Name) -> Name:
        """The name less its last word, as for `Orange County`, unless a country is left: `Mexico City`."""
        is_designated = len(name) > 1 and name[-1] in DESIGNATORS
        return name[:-1] if is_designated and not self.is_country(name[:-1]) else name

    def category(self, name: Name) -> str | None:
        """City or level of division, or None. Of namesakes a great city wins, then a state, then a town."""
        core = self.core(name)
        known = self._populations.get(core)
        if not known or self.is_country(core) or all(word in NOT_A_PLACE_ALONE for word in core):
            return None
        if core != name and DESIGNATORS[name[-1]] in known:
            return DESIGNATORS[name[-1]]
        if known.get(CITY, 0) >= _GREAT_CITY or (CITY in known and STATE not in known):
            return CITY
        return min(known)

    def stand_ins(self, category: str, length: int) -> list[Name]:
        return self._stand_ins.get((category, length), [])

    def _find_stand_ins(self) -> dict[tuple[str, int], list[Name]]:
        uses = Counter(chain.from_iterable(self._populations))
        fit = {word for word, count in uses.items() if count < _GENERIC and _PLAIN_WORD.fullmatch(word)}
        fit -= NOT_A_PLACE_ALONE | DESIGNATORS.keys()
        by_type = defaultdict(list)
        for name in sorted(filter(fit.issuperset, self._populations)):
            if category := self.category(name):
                by_type[category, len(name)].append(name)
        return dict(by_type)


def _listed(name: str) -> Name:
    """A list's name as a key. `Wales [Cymru]` is Wales, and `The Netherlands` has no article."""
    return place_key(re.sub(r"^The | [(\[].*", "", name).replace("_", " ").split())


def load_gazetteer(dumps: Sequence[Path] = ()) -> Gazetteer:
    """From the dumps named, else from those in `$ADVCOREF_DATA/geonames`, else from the package's lists."""
    if not dumps and (data := os.environ.get("ADVCOREF_DATA")) and Path(data, "geonames").is_dir():
        dumps = [Path(data, "geonames")]
    if not dumps:
        log.warning("Places come from the package's short lists: no GeoNames dump was named.")
    return _read_gazetteer(tuple((path, file_hash(path)) for path in geonames.dump_files(dumps)))


@cache
def _read_gazetteer(files: tuple[tuple[Path, str], ...]) -> Gazetteer:
    packaged, releases = geonames.packaged_lists()
    countries = (place for place in packaged if place.category == COUNTRY)
    dumps: list[Iterable[Place]] = [geonames.read_dump(path) for path, _ in files]
    sources = (*({"name": path.name, "sha256": digest} for path, digest in files), *releases)
    return Gazetteer(chain(countries, *(dumps or [packaged])), sources)
