"""The names that replacements are drawn from, without replacement."""

import re
import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from random import Random
from typing import Literal, NamedTuple

from ..core.errors import AdvcorefError
from ..data.corpora.layout import SPLIT_NAMES
from ..data.corpus import Corpus
from ..text.languages.english import DEMONYMS, INFLECTIONS, MONTHS, TITLES
from .gazetteer import Gazetteer, Name
from .name_lists import NameLists

PoolSplit = Literal["evaluation", "training"]

_PLACE_ADVICE = "Name a larger GeoNames dump with --geonames, or rename fewer documents."
_PERSON_ADVICE = (
    "Lower --gender-margin, make the paper's list of first names available, or rename fewer documents."
)
_NO_REPLACEMENTS = TITLES | DEMONYMS | MONTHS


class NameType(NamedTuple):
    category: str  # surname, male, female, or a place's category
    length: int = 1


def part_of(word: str) -> PoolSplit:
    """A third of all words are kept for training and the rest for evaluation. This must never change."""
    return "training" if zlib.crc32(word.encode()) % 3 == 0 else "evaluation"


def part_for(corpus: Corpus, split: str | None) -> PoolSplit:
    """The part that changes to a split draw on. With no split, a file is the one that its name says."""
    if split is None and not corpus.is_split:
        words = re.findall("[a-z]+", corpus.name.lower())
        split = next((word for word in words if word in SPLIT_NAMES), None)
    return "training" if SPLIT_NAMES.get(split or "") == "train" else "evaluation"


@dataclass(frozen=True)
class NewNames:
    """The pools of `--pool unseen`: the listed names of one part, less any that has a `taken` word."""

    lists: NameLists
    gazetteer: Gazetteer
    taken: frozenset[str]
    part: PoolSplit
    gender_margin: float
    _pools: dict[NameType, list[Name]] = field(default_factory=dict)

    def __call__(self, kind: NameType) -> list[Name]:
        if kind not in self._pools:
            self._pools[kind] = [name for name in self._listed(kind) if all(map(self._is_free, name))]
        return self._pools[kind]

    def _listed(self, kind: NameType) -> list[Name]:
        match kind.category:
            case "surname":
                words = self.lists.surnames
            case "male" | "female":
                listed = self.lists.first_names(self.gender_margin, male=kind.category == "male")
                words = [word for word in listed if not self._is_inflected_english(word)]
            case _:
                return self.gazetteer.stand_ins(*kind)
        return [(word,) for word in words if not self.gazetteer.is_country((word,))]

    def _is_free(self, word: str) -> bool:
        return word not in self.taken and word not in _NO_REPLACEMENTS and part_of(word) == self.part

    def _is_inflected_english(self, word: str) -> bool:
        stems = (word.removesuffix(ending) for ending in INFLECTIONS)
        return word not in self.lists.census_first_names and not self.taken.isdisjoint(stems)


class NameSampler:
    """One seed's draws. No word is drawn twice, unless `refill` lets a later text reuse an empty pool."""

    def __init__(self, names: Callable[[NameType], list[Name]], seed: int, *, refill: bool):
        self._names, self._seed, self._refill = names, seed, refill
        self._pools: dict[NameType, list[Name]] = {}
        self._drawn: set[str] = set()
        self._avoided: set[str] = set()

    def next_text(self, words: Collection[str]) -> None:
        """Begin a text. Its own words can't be replacements in it."""
        self._avoided = set(words)

    def draw(self, kind: NameType, suits: Callable[[Name], bool]) -> Name:
        """A name that `suits`, or failing that any. If no place is long enough, short ones are joined."""
        name = self._take(kind, suits) or self._take(kind, lambda _: True)
        if name is None and kind.length > 1:
            single = NameType(kind.category)
            name = tuple(self.draw(single, lambda _: True)[0] for _ in range(kind.length))
        if name is None:
            raise self._exhausted(kind)
        self._avoided.update(name)
        if not self._refill:
            self._drawn.update(name)
        return name

    def _take(self, kind: NameType, suits: Callable[[Name], bool]) -> Name | None:
        if kind not in self._pools:
            self._pools[kind] = list(self._names(kind))
            Random(f"{self._seed} {kind.category} {kind.length}").shuffle(self._pools[kind])
        pool = self._pools[kind]
        for index, name in enumerate(pool):
            if self._avoided.isdisjoint(name) and self._drawn.isdisjoint(name) and suits(name):
                del pool[index]
                if self._refill:
                    pool.append(name)
                return name
        return None

    def _exhausted(self, kind: NameType) -> AdvcorefError:
        people = {"surname": "surnames", "male": "male first names", "female": "female first names"}
        what = people.get(kind.category, f"{kind.category} names")
        advice = _PERSON_ADVICE if kind.category in people else _PLACE_ADVICE
        if self._refill:
            advice = "One text needs more than that: use --pool unseen, or larger name lists."
        return AdvcorefError(f"The pool of {what} is exhausted: it had {len(self._names(kind)):,}. {advice}")
