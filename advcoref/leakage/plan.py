"""Where in one document the names change. A plan is the same for every seed."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..document import Document, Entity, Span
from .chains import PERSON, PLACE, NamedChain, names_by_word
from .drawing import Surroundings
from .gazetteer import Gazetteer, Name, place_key
from .name_lists import NameLists
from .people import Cast, Person, PersonName
from .places import Atlas, PlaceName
from .spelling import key, split_ending
from .titles import TITLES, name_positions

NO_NAME = "no name to replace"
_NOT_NAMES = ("DATE", "TIME", "NORP", "LANGUAGE")


class Site(NamedTuple):
    """One occurrence of a name."""

    name: Entity
    changing: tuple[int, ...]
    place: Name | None = None


class Plan:
    def __init__(
        self,
        document: Document,
        chains: Sequence[NamedChain],
        lists: NameLists,
        gazetteer: Gazetteer,
        common_words: frozenset[str],
        *,
        everywhere: bool,
    ):
        self.document, self._words, self._common_words = document, document.words, common_words
        self._names = names_by_word(document)
        self._not_names = {
            at for e in document.entities or () if e.type in _NOT_NAMES for at in range(e.start, e.end + 1)
        }
        self.atlas = Atlas(gazetteer)
        self._reasons: dict[int, str] = {}
        people = [person for chain in chains for person in self._read(chain)]
        self.cast = Cast(people, lists, lone_first_names=everywhere)
        self._sites: dict[int, Site] = {}
        self.chains = tuple(chain.index for chain in chains if self._cover_chain(chain))
        self.kept = Counter(self._reasons.get(c.index, NO_NAME) for c in chains if c.index not in self.chains)
        if everywhere:
            self._cover(Span(0, len(self._words) - 1), lambda _: True)
        self.sites = sorted(set(self._sites.values()), key=lambda site: site.name)
        self.surroundings = Surroundings.of(self._words, self._sites)

    def _read(self, chain: NamedChain) -> Iterator[Person]:
        """Yield the chain's people, and put its places in the atlas."""
        own = [heading.name for heading in chain.headings if not heading.coordinated]
        members = [[heading.name] for heading in chain.headings if heading.coordinated]
        for names in filter(None, (own, *members)):
            if _type_of(names) == PERSON:
                parsed = [self._person_name(name) for name in names if name.type == PERSON]
                if any(parsed):
                    yield Person(list(filter(None, parsed)), chain.pronouns)
            else:
                places = [PlaceName.parse(self._text(name)) for name in names if name.type == PLACE]
                if reason := self.atlas.add(list(filter(None, places))):
                    self._reasons[chain.index] = reason

    def _person_name(self, name: Entity) -> PersonName | None:
        before = [word for word in self._words[max(name.start - 2, 0) : name.start] if word != "."]
        return PersonName.parse(self._text(name), before[-1] if before else "")

    def _cover_chain(self, chain: NamedChain) -> bool:
        """Add the names that head its mentions, then the same words elsewhere in its mentions."""
        names = [heading.name for heading in chain.headings]
        as_type = _type_of(names)
        sites = [site for name in names if (site := self._site(name, as_type) or self._site(name, name.type))]
        own = {key(self._words[at]) for site in sites for at in site.changing}
        for site in sites:
            self._add(site)
        for mention in self.document.clusters[chain.index] if sites else ():
            self._cover(mention, own.__contains__)
        return bool(sites)

    def _cover(self, span: Span, wanted: Callable[[str], bool]) -> None:
        for at in range(span.start, span.end + 1):
            if at in self._sites or not wanted(key(self._words[at])):
                continue
            name = self._names.get(at)
            if site := self._site(name, name.type) if name else self._unlabelled_site(at):
                self._add(site)

    def _add(self, site: Site) -> None:
        if self._sites.keys().isdisjoint(site.changing):
            self._sites.update(dict.fromkeys(site.changing, site))

    def _site(self, name: Entity, as_type: str) -> Site | None:
        words = self._text(name)
        name = name._replace(type=as_type)
        if as_type == PLACE:
            place = PlaceName.parse(words)
            if place is None or not self.atlas.knows(place.core):
                return None
            start = name.start + place.offset
            return Site(name, tuple(range(start, start + len(place.core))), place.core)
        positions = name_positions(words) or [len(words) - 1]  # a lone `King` may be Dr. King
        keys = {name.start + offset: key(words[offset]) for offset in positions}
        changing = tuple(
            at for at, word in keys.items() if self.cast.knows(word) or self.cast.add_plural(word)
        )
        return Site(name, changing) if changing else None

    def _unlabelled_site(self, at: int) -> Site | None:
        """A name where no label says so, as in `the Ford Foundation`. A common word such as `Will` stays."""
        if not self._words[at][:1].isupper() or at in self._not_names:
            return None
        for length in range(self.atlas.longest, 0, -1):
            words = self._words[at : at + length]
            place = place_key(split_ending(word)[0] for word in words)
            if self.atlas.knows(place) and (len(place) > 1 or place[0] not in self._common_words):
                return self._site(Entity(at, at + len(words) - 1, PLACE), PLACE)
        word = key(self._words[at])
        if word in TITLES or (word in self._common_words and not self._is_beside_a_name(at)):
            return None
        return self._site(Entity(at, at, PERSON), PERSON)

    def _is_beside_a_name(self, at: int) -> bool:
        beside = self._words[max(at - 1, 0) : at] + self._words[at + 1 : at + 2]
        return any(word[:1].isupper() and self.cast.knows(key(word)) for word in beside)

    def _text(self, name: Entity) -> tuple[str, ...]:
        return self._words[name.start : name.end + 1]


def _type_of(names: Sequence[Entity]) -> str:
    """What most of a chain's names are labelled as, since a tagger may take one `Jordan` for the country."""
    return Counter(name.type for name in names).most_common(1)[0][0]
