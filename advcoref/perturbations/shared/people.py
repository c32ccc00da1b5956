"""The people that a text names. Labels are used where there are any, and lists of names elsewhere."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from random import Random

from ...core.document import Document, Entity
from ...core.edits import Edit
from ...data.name_spans import without_overlaps
from ...leakage.chains import PERSON, find_chains, pronoun_genders
from ...leakage.name_lists import NameLists
from ...leakage.ordinary_words import OrdinaryWords
from ...leakage.orthography import APOSTROPHES, fold, key, vocabulary
from ...leakage.people import Person, PersonMap, Role
from ...leakage.person_names import NameReader
from ...leakage.training import common_words
from ...text.languages import english
from ...text.spans import covered
from .word_lists import Pools, name_lists

_RAREST_FIRST_NAME = 0.003  # percent of the Census; rarer ones are mostly other words
_PLACE_ENDINGS = frozenset((*english.PLACE_KINDS, *english.DESIGNATORS))


class People:
    """`roles` says which words are surnames and which first names, and `positions` where they occur."""

    def __init__(self, document: Document):
        self._words, entities = document.words, document.entities or ()
        self.taken = vocabulary(self._words)
        self.in_other_names = covered(entity for entity in entities if entity.type != PERSON)
        reader = NameReader(name_lists(), common_words([document]))
        names = [entity for entity in entities if entity.type == PERSON]
        labelled = covered(entities)
        guessed = (name for name in _guess_names(document, reader) if labelled.isdisjoint(covered([name])))
        read = {
            entity: name
            for entity in without_overlaps([*names, *guessed])
            if (name := reader.read(self._words, *entity[:2]))
        }

        ((*chains,),), _ = find_chains([replace(document, entities=tuple(read))], parse=False)
        heads = [[head.name for head in chain.head_names if not head.coordinated] for chain in chains]
        people = [
            Person([read[name] for name in chain_names], chain.pronouns)
            for chain_names, chain in zip(heads, chains, strict=True)
            if chain_names
        ]
        in_chains = {name for chain_names in heads for name in chain_names}
        people += [Person([name]) for entity, name in read.items() if entity not in in_chains]
        self._map = PersonMap(people, reader.lists, lone_first_names=True)
        self.roles: Mapping[str, Role] = self._map.roles
        self.count = len({person.longest.keys[-1] for person in people})
        self.names, self.chains = list(read), chains
        self.starts = {entity.start for entity in read}

        in_names = covered(read)
        ordinary = OrdinaryWords(document, reader.common_words, self._map.knows)

        def may_be_name(at: int) -> bool:
            is_capitalised = self._words[at][:1].isupper()
            return at in in_names or (is_capitalised and at not in self.in_other_names and at not in ordinary)

        candidates = filter(may_be_name, range(len(self._words)))
        self.positions = [at for at in candidates if self._map.claims(self._words, at)]
        self._named = set(self.positions)

    def role(self, position: int) -> Role | None:
        return self.roles.get(key(self._words[position])) if position in self._named else None

    def draw(self, wanted: Mapping[str, Role], pools: Pools, random: Random) -> dict[str, str]:
        """A different new name for each word, while they last, and none that the text has."""
        drawn: dict[str, str] = {}
        for word, role in wanted.items():
            used = set(drawn.values())
            if free := [name for name in pools[role] if name not in self.taken and name not in used]:
                drawn[word] = random.choice(free)
        return drawn

    def rename(self, drawn: Mapping[str, str]) -> list[Edit]:
        """The edits that put in the `drawn` names. Those to one name are a group."""
        kept = {word: word for word in self.roles}
        edits = []
        for at in self.positions:
            new = self._map.rename(self._words[at], kept | dict(drawn))
            if new != self._map.rename(self._words[at], kept):
                edits.append(Edit.replace(at, new, group=key(new)))
        return edits


def _guess_names(document: Document, reader: NameReader) -> Iterator[Entity]:
    """Capitalised words that open with a first name, follow a title, or are a mention of a he or a she."""
    words = document.words
    of_people = {
        start
        for chain in document.clusters
        if pronoun_genders(document, chain)
        for start, end in chain
        if all(word.istitle() and key(word) not in english.PRONOUNS for word in words[start : end + 1])
    }
    for first, last in document.sentence_spans:
        for start in (at for at in range(first, last + 1) if words[at].istitle()):
            end = start
            while end < min(last, start + 2) and words[end + 1].istitle():
                end += 1
            before = key(words[start - 1]) if start > first else ""
            is_place = before in english.BEFORE_PLACES or key(words[end]) in _PLACE_ENDINGS
            opening = key(words[start])
            opens = _is_first_name(opening, reader.lists) and opening not in reader.common_words
            follows_title = before in english.SURNAME_TITLES and words[start - 1].istitle()
            if start in of_people or follows_title or (opens and not is_place):
                yield Entity(start, end, PERSON)


def _is_first_name(word: str, lists: NameLists) -> bool:
    is_usual = lists.census_first_names.get(word, 0) >= _RAREST_FIRST_NAME
    return is_usual and word not in english.SELDOM_NAMES and bool(lists.evident_gender(word))


def with_fitting_neighbours(document: Document, replacements: Iterable[Edit]) -> list[Edit]:
    """One-word replacements, with edits to the article before each and the possessive after it, as needed."""
    words, edits = document.words, {edit.start: edit for edit in replacements}
    starts = {sentence.start for sentence in document.sentence_spans}
    for at, edit in list(edits.items()):
        old, new = words[at], edit.new[0]
        article = words[at - 1] if at not in starts else ""
        is_article = article in ("a", "an", "An") or (article == "A" and at - 1 in starts)
        if is_article and _opens_with_vowel(old) != _opens_with_vowel(new):
            edits[at - 1] = Edit.replace(at - 1, article[0] + "n" * _opens_with_vowel(new), group=edit.group)
        if old.endswith("s") and not new.endswith("s") and _is_bare_possessive(words, at + 1):
            edits[at + 1] = Edit.replace(at + 1, words[at + 1] + "s", group=edit.group)
        elif old.endswith(("s'", "s’")) and new[-2] != "s":
            edits[at] = edit._replace(new=(new + "s",))
    return list(edits.values())


def _opens_with_vowel(word: str) -> bool:
    folded = fold(word)
    return folded.startswith(tuple("aeiou")) and not folded.startswith(("eu", "uly", "uri"))


def _is_bare_possessive(words: tuple[str, ...], at: int) -> bool:
    """Whether the word is an apostrophe that closes no quotation of the few words before it."""
    if at >= len(words) or words[at] not in APOSTROPHES:
        return False
    marks = (n for n in range(max(at - 10, 0), at) if words[n] in ("'", "‘", "`"))
    return all(n and words[n - 1].endswith("s") and words[n] == "'" for n in marks)
