"""Which words of a text's people are replaced, and by what kind of name."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal, get_args

from ..text.languages.english import FIRST_NAME_TITLES, GENDERED_TITLES, NICKNAMES, SURNAME_TITLES, Gender
from .name_lists import NameLists
from .orthography import initials, is_initials, key, plural, written_like
from .person_names import PersonName

Role = Literal["surname", "male", "female"]
ROLES = get_args(Role)

_MISSPELLING = 0.75


@dataclass(frozen=True)
class Person:
    names: Sequence[PersonName]
    pronouns: frozenset[Gender] = frozenset()
    capitals: Sequence[str] = ()  # words in capitals that may be this person's initials

    @property
    def longest(self) -> PersonName:
        return max(self.names, key=lambda name: len(" ".join(name.words)))


class PersonMap:
    """The people of one text. A word has one replacement, so relatives go on sharing their surname."""

    def __init__(self, people: Sequence[Person], lists: NameLists, *, lone_first_names: bool):
        self._lists, self._lone_first_names = lists, lone_first_names
        self.roles: dict[str, Role] = {}
        self._variants: dict[str, str] = {}  # nicknames and misspellings, and the words that they stand for
        self._plurals: dict[str, str] = {}
        # These keep their first letter, so that `J. Smith` and `JFK` can stay as they are.
        self.abbreviated = {word for person in people for word in _abbreviated(person)}
        self._add_full_names(people)
        fullest_first = sorted(people, key=lambda person: len(person.longest.words) == 1)
        lone = [(name, person) for person in fullest_first for name in (person.longest, *person.names)]
        for name, person in sorted(lone, key=lambda pair: pair[0].title == "the"):  # families last
            is_known = any(map(self.knows, name.keys))
            if not is_known and not (name.title == "the" and self._add_plural(name.keys[-1])):
                self._add_lone_name(name, person)

    @property
    def pluralised(self) -> Collection[str]:
        return self._plurals.values()

    def knows(self, word: str) -> bool:
        return word in self.roles or word in self._variants or word in self._plurals

    def claims(self, words: Sequence[str], at: int) -> bool:
        """Whether a word of the text is one of these names, or their family's, as in `the Smiths`."""
        word = key(words[at])
        return self.knows(word) or ("the" in map(key, words[max(at - 2, 0) : at]) and self._add_plural(word))

    def rename(self, word: str, drawn: Mapping[str, str]) -> str:
        """The word as it is written once each word in `roles` has a replacement in `drawn`."""
        old = key(word)
        if old in self._plurals:
            return written_like(word, plural(drawn[self._plurals[old]]))
        new = drawn.get(self._variants.get(old, old))
        return word if new is None else written_like(word, new)

    def _add_plural(self, word: str) -> bool:
        for stem in (word[:-1], word[:-2]):
            if self.roles.get(stem) == "surname" and plural(stem) == word:
                self._plurals[word] = stem
        return word in self._plurals

    def _add_full_names(self, people: Sequence[Person]) -> None:
        """The first and the last word of a name change, and those between them stay."""
        bearers: dict[str, list[Person]] = defaultdict(list)
        for person in people:
            inner = {word for name in person.names for word in name.keys[1:]}
            for name in (name for name in person.names if len(name.words) > 1):
                words = name.keys
                if not is_initials(name.words[-1]):  # as in `Josef K.`, an initial is no surname
                    self.roles[words.pop()] = "surname"
                if words and words[0] not in inner:  # `García Márquez` is short for a longer name
                    bearers[words[0]].append(person)
        for word, persons in bearers.items():
            self.roles[word] = self._gender(word, persons)

    def _add_lone_name(self, name: PersonName, person: Person) -> None:
        word = name.keys[-1]
        if any(name.words[-1].isupper() and _spells(word, full) for full in person.names):
            return
        is_first_name = name.title in FIRST_NAME_TITLES or (
            name.title not in SURNAME_TITLES and self._lists.is_first_name(word)
        )
        if original := self._original(word, name.title, person):
            self._variants[word] = original
        elif is_first_name and self._lone_first_names:
            self.roles[word] = self._gender(word, [person])
        else:
            self.roles[word] = "surname"

    def _original(self, word: str, title: str, person: Person) -> str | None:
        """The word of the person's name that this one misspells, or is a nickname for."""
        name_words = [known for name in person.names for known in name.keys if known in self.roles]
        if close := get_close_matches(word, name_words, n=1, cutoff=_MISSPELLING):
            return close[0]
        first = person.longest.keys[0]
        has_first_name = len(person.longest.words) > 1 and self.roles.get(first, "surname") != "surname"
        is_nickname = title not in SURNAME_TITLES and (word[0] == first[0] or word in NICKNAMES)
        return first if has_first_name and is_nickname else None

    def _gender(self, first_name: str, bearers: Iterable[Person]) -> Gender:
        """The gender by the bearers' pronouns, else by their titles, else by the list of first names."""
        signs: set[Gender] = set()
        for person in bearers:
            is_wife = any(name.title == "mrs" and first_name in name.keys[:-1] for name in person.names)
            if is_wife and self._lists.evident_gender(first_name) == "male":
                continue  # Mrs. John Smith bears her husband's name
            titles = {name.title for name in person.names}
            if genders := person.pronouns or {g for g, known in GENDERED_TITLES.items() if titles & known}:
                signs.add("female" if "female" in genders else "male")
        if len(signs) == 1:
            return signs.pop()
        return "male" if self._lists.male_share.get(first_name, 1) >= 0.5 else "female"


def _abbreviated(person: Person) -> set[str]:
    short = [*person.capitals, *(word for name in person.names for word in name.words if word.isupper())]
    letters = {letter for word in short if is_initials(word) for letter in key(word)}
    return {
        word
        for name in person.names
        for word in name.keys
        if word[0] in letters or any(_spells(key(acronym), name) for acronym in short)
    }


def _spells(acronym: str, name: PersonName) -> bool:
    return len(name.words) > 1 and acronym in (initials(name.words), initials(name.keys))
