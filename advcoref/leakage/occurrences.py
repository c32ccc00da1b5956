"""Where in one document the names change, which is the same for every seed."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from ..core.document import Document, Entity, Span
from ..text.languages.english import TITLES
from ..text.spans import covered
from .chains import PERSON, PLACE, NamedChain, names_by_word
from .drawing import ContextConstraints
from .gazetteer import Gazetteer, Name
from .ordinary_words import OrdinaryWords
from .orthography import is_initials, key
from .people import Person, PersonMap
from .person_names import NameReader, PersonName, name_positions
from .places import PlaceMap

NO_NAME = "no name to replace"
_NOT_NAMES = ("DATE", "TIME", "NORP", "LANGUAGE")


class Occurrence(NamedTuple):
    """One occurrence of a name."""

    name: Entity
    changing: tuple[int, ...]
    place: Name | None = None


class NameOccurrences:
    def __init__(
        self,
        document: Document,
        chains: Sequence[NamedChain],
        reader: NameReader,
        gazetteer: Gazetteer,
        *,
        everywhere: bool,
    ):
        self._clusters, self._words, self._reader = document.clusters, document.words, reader
        self._names = names_by_word(document)
        self._not_names = covered(name for name in document.entities or () if name.type in _NOT_NAMES)
        self.place_map = PlaceMap(gazetteer, reader.common_words)
        self._reasons: dict[int, str] = {}
        people = [person for chain in chains for person in self._read(chain)]
        self.person_map = PersonMap(people, reader.lists, lone_first_names=everywhere)
        self._ordinary = OrdinaryWords(document, reader.common_words, self.person_map.knows)
        self._by_word: dict[int, Occurrence] = {}
        renamed = {chain.index: words for chain in chains if (words := self._cover_head_names(chain))}
        for index, name_words in renamed.items():
            for mention in self._clusters[index]:
                self._cover(mention, name_words)
        if everywhere:
            self._cover(Span(0, len(self._words) - 1))
        self.chains = tuple(renamed)
        self.kept = Counter(self._reasons.get(c.index, NO_NAME) for c in chains if c.index not in renamed)
        self.occurrences = sorted(set(self._by_word.values()), key=attrgetter("name", "changing"))
        self.constraints = ContextConstraints.of(self._words, self._by_word)

    def _read(self, chain: NamedChain) -> Iterator[Person]:
        """Yield the chain's people, and put its places in the place map."""
        uncoordinated = [head_name.name for head_name in chain.head_names if not head_name.coordinated]
        members = [[head_name.name] for head_name in chain.head_names if head_name.coordinated]
        capitals = self._capitals(chain)
        for names in filter(None, (uncoordinated, *members)):
            if _type_of(names) == PERSON:
                read = (self._reader.read(self._words, n.start, n.end) for n in names if n.type == PERSON)
                if person_names := list(filter(None, read)):
                    yield Person(person_names, chain.pronouns, [word for run in capitals for word in run])
                    yield from self._full_names(chain, person_names)
            else:
                places = [self.place_map.read(self._text(name)) for name in names if name.type == PLACE]
                if reason := self.place_map.add(places, capitals):
                    self._reasons[chain.index] = reason

    def _full_names(self, chain: NamedChain, names: Sequence[PersonName]) -> Iterator[Person]:
        """Full names inside the chain's mentions, as in `the judge , Ann Lee`, that complete a lone `Lee`."""
        if any(len(name.words) > 1 for name in names):
            return
        lone = {name.keys[0] for name in names}
        inside = (at for start, end in self._clusters[chain.index] for at in range(start, end + 1))
        for at in inside:
            span = self._names.get(at) if key(self._words[at]) in lone else None
            name = span and span.type == PERSON and self._reader.read(self._words, span.start, span.end)
            if name and len(name.words) > 1:
                # It may be a relative's, as in `the son of Ann Lee`, so an evident gender outranks pronouns.
                is_evident = self._reader.lists.evident_gender(name.keys[0])
                yield Person([name], frozenset() if is_evident else chain.pronouns)

    def _capitals(self, chain: NamedChain) -> list[tuple[str, ...]]:
        """Each mention's words in capitals: labels often miss `NSW`, `S. F.` and the `P` of `Mrs. P`."""
        texts = (self._words[start : end + 1] for start, end in self._clusters[chain.index])
        runs = (tuple(word for word in text if word.isupper() and word not in ("I", "A")) for text in texts)
        return list(filter(None, runs))

    def _cover_head_names(self, chain: NamedChain) -> set[str]:
        """Add the names that head the chain's mentions, and return the words that stand for them."""
        names = [head_name.name for head_name in chain.head_names]
        as_type = _type_of(names)
        read = (self._occurrence(name, as_type) or self._occurrence(name, name.type) for name in names)
        occurrences = list(filter(None, read))
        for occurrence in occurrences:
            self._add(occurrence)
        name_words = {key(self._words[at]) for occurrence in occurrences for at in occurrence.changing}
        return name_words and name_words | {key(run[0]) for run in self._capitals(chain)}

    def _cover(self, span: Span, name_words: Collection[str] | None = None) -> None:
        """Add the other occurrences, in a span, of `name_words`, or else of every renamed name."""
        for at in range(span.start, span.end + 1):
            if at in self._by_word or (name_words is not None and key(self._words[at]) not in name_words):
                continue
            name = self._names.get(at)
            if name and not span.start <= name.start <= name.end <= span.end:
                name = None  # a label that runs past the mention is no guide to it
            occurrence = self._occurrence(name, name.type) if name else None
            if occurrence is None and (name is None or self._is_named_after_another(name)):
                occurrence = self._unlabelled_occurrence(at, is_certain=name_words is not None)
            if occurrence:
                self._add(occurrence)

    def _is_named_after_another(self, name: Entity) -> bool:
        """Whether a place changes with a name inside it: `Oakland Bay Bridge` does, `New York` does not."""
        return name.type == PLACE and not self.place_map.is_listed(self.place_map.read(self._text(name)).full)

    def _add(self, occurrence: Occurrence) -> None:
        if self._by_word.keys().isdisjoint(occurrence.changing):
            self._by_word.update(dict.fromkeys(occurrence.changing, occurrence))

    def _occurrence(self, name: Entity, as_type: str) -> Occurrence | None:
        words, name = self._text(name), name._replace(type=as_type)
        if as_type == PLACE:
            offset, core, _ = self.place_map.read(words)
            changing = tuple(range(name.start + offset, name.start + offset + len(core)))
            return Occurrence(name, changing, core) if self.place_map.knows(core) else None
        positions = name_positions(words) or [len(words) - 1]  # a lone `King` may be Dr. King
        candidates = (name.start + offset for offset in positions)
        changing = tuple(at for at in candidates if self.person_map.claims(self._words, at))
        return Occurrence(name, changing) if changing else None

    def _unlabelled_occurrence(self, at: int, *, is_certain: bool) -> Occurrence | None:
        """A name where no label says so, as in `the Ford Foundation`. An ordinary word stays."""
        word = key(self._words[at])
        if not self._words[at][:1].isupper() or at in self._not_names or self._ordinary.is_date(at):
            return None
        is_doubtful = not is_certain and (at in self._ordinary or is_initials(self._words[at]))
        for end in range(min(at + self.place_map.longest, len(self._words)) - 1, at - 1, -1):
            occurrence = self._occurrence(Entity(at, end, PLACE), PLACE)
            is_whole = occurrence and occurrence.changing == tuple(range(at, end + 1))
            if is_whole and (end > at or not is_doubtful):
                return occurrence
        if word in TITLES or is_doubtful:
            return None
        return self._occurrence(Entity(at, at, PERSON), PERSON)

    def _text(self, name: Entity) -> tuple[str, ...]:
        return self._words[name.start : name.end + 1]


def _type_of(names: Sequence[Entity]) -> str:
    """What most of a chain's names are labelled as, since a tagger may take one `Jordan` for the country."""
    return Counter(name.type for name in names).most_common(1)[0][0]
