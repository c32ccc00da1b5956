"""Which words of a text's people are replaced, and by what kind of name."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from .name_lists import NameLists
from .spelling import Gender, abbreviates, is_initials, key, plural, respell_initials, written_like
from .titles import FIRST_NAME_TITLES, GENDERED_TITLES, SURNAME_TITLES, name_positions

Role = Literal["surname", "male", "female"]
ROLES = get_args(Role)


class PersonName(NamedTuple):
    words: tuple[str, ...]  # as written, with initials and without titles
    title: str  # the folded word before them

    @classmethod
    def parse(cls, words: Sequence[str], before: str = "") -> "PersonName | None":
        positions = name_positions(words)
        if not positions:
            return None
        return cls(
            tuple(words[i] for i in positions), key(words[positions[0] - 1] if positions[0] else before)
        )

    @property
    def keys(self) -> list[str]:
        """The words that can be replaced."""
        return [key(word) for word in self.words if not is_initials(word) and len(word) > 1]


@dataclass(frozen=True)
class Person:
    names: Sequence[PersonName]
    pronouns: frozenset[Gender] = frozenset()

    @property
    def longest(self) -> PersonName:
        return max(self.names, key=lambda name: len(" ".join(name.words)))


class Cast:
    """The people of one text. A word has one replacement, so relatives go on sharing their surname."""

    def __init__(self, people: Sequence[Person], lists: NameLists, *, lone_first_names: bool):
        self._lists, self._lone_first_names = lists, lone_first_names
        self.roles: dict[str, Role] = {}
        self._nicknames: dict[str, str] = {}
        self._plurals: dict[str, str] = {}
        self._initials: dict[str, list[str]] = {}  # `JFK`, and the words that it stands for
        self.abbreviated: set[str] = set()  # the words whose initial also stands alone
        for person in people:
            self._add_initials(person)
        self._add_full_names(people)
        fullest_first = sorted(people, key=lambda person: len(person.longest.words) == 1)
        lone = [(name, person) for person in fullest_first for name in (person.longest, *person.names)]
        every_word = {word for name, _ in lone for word in name.keys}
        for name, person in lone:
            if name.keys and not any(map(self.knows, name.keys)):
                self._add_lone_name(name, person, every_word)

    @property
    def pluralised(self) -> Collection[str]:
        return self._plurals.values()

    def knows(self, word: str) -> bool:
        return (
            word in self.roles or word in self._nicknames or word in self._plurals or word in self._initials
        )

    def respell(self, word: str, drawn: Mapping[str, str]) -> str:
        """The word as it is written once each word in `roles` has a replacement in `drawn`."""
        old = key(word)
        if old in self._initials and word.isupper():
            return respell_initials(word, "".join(drawn.get(part, part)[0] for part in self._initials[old]))
        if old in self._plurals:
            return written_like(word, plural(drawn[self._plurals[old]]))
        new = drawn.get(self._nicknames.get(old, old))
        return word if new is None else written_like(word, new)

    def add_plural(self, word: str) -> bool:
        """Take `smiths` for the family of a known `smith`."""
        for stem in (word[:-1], word[:-2]):
            if self.roles.get(stem) == "surname" and plural(stem) == word and not self.knows(word):
                self._plurals[word] = stem
                return True
        return False

    def _add_initials(self, person: Person) -> None:
        words = [word for name in person.names for word in name.words]
        letters = {key(word)[0] for word in words if is_initials(word)}
        for name in person.names:
            self.abbreviated.update(word for word in name.keys if word[0] in letters)
            for word in words:
                if abbreviates(word, name.words):
                    self._initials[key(word)] = [key(part) for part in name.words]
                    self.abbreviated.update(name.keys)

    def _add_full_names(self, people: Sequence[Person]) -> None:
        """The first and the last word of a name change, and those between them stay."""
        bearers: dict[str, list[Person]] = defaultdict(list)
        for person in people:
            inner = {word for name in person.names for word in name.keys[1:]}
            for name in person.names:
                if len(name.words) == 1 or not name.keys or is_initials(name.words[-1]):
                    first = name.keys[:1] if len(name.words) > 1 else []  # Josef K.
                else:
                    self.roles[name.keys[-1]] = "surname"
                    first = name.keys[:-1][:1]
                for word in first:
                    if word not in inner:  # `García Márquez` is short for a longer name
                        bearers[word].append(person)
        for word, persons in bearers.items():
            self.roles[word] = self._gender(word, persons)

    def _add_lone_name(self, name: PersonName, person: Person, every_word: set[str]) -> None:
        word = name.keys[-1]
        if name.title == "the" and word[:-1] in every_word and not self.knows(word[:-1]):
            self.roles[word[:-1]] = "surname"
        if self.add_plural(word):
            return
        first_names = [
            w for other in person.names for w in other.keys if self.roles.get(w) in GENDERED_TITLES
        ]
        is_first_name = name.title in FIRST_NAME_TITLES or (
            name.title not in SURNAME_TITLES and self._lists.is_first_name(word)
        )
        if (
            first_names
            and name.title not in SURNAME_TITLES
            and (is_first_name or word[0] == first_names[0][0])
        ):
            self._nicknames[word] = first_names[0]
        elif is_first_name and self._lone_first_names:
            self.roles[word] = self._gender(word, [person])
        else:
            self.roles[word] = "surname"

    def _gender(self, first_name: str, bearers: Iterable[Person]) -> Gender:
        """The paper's rule, in which a title counts as a pronoun does."""
        signs: set[Gender] = set()
        evident = self._lists.evident_gender(first_name)
        for person in bearers:
            titles = {name.title for name in person.names}
            if evident == "male" and any(
                n.title == "mrs" and first_name in n.keys[:-1] for n in person.names
            ):
                continue  # Mrs. John Smith bears her husband's name
            own = person.pronouns or {g for g, known in GENDERED_TITLES.items() if titles & known}
            if own:
                signs.add("female" if "female" in own else "male")
        if len(signs) == 1:
            return signs.pop()
        return "male" if self._lists.male_share.get(first_name, 1) >= 0.5 else "female"
