from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from random import Random

from ...core.document import Document, Span
from ...core.edits import Edit
from ...leakage.chains import pronoun_genders
from ...leakage.orthography import key, written_like
from ...leakage.pools import PoolSplit
from ...text.languages import english
from ...text.tags import penn_tags
from ..contract import RatedPerturbation
from ..shared.people import People, with_fitting_neighbours
from ..shared.pronouns import OPPOSITE, find_pronouns
from ..shared.word_lists import gendered_words, usual_names

_BEFORE_A_NAME = english.SWAPPED_TITLES | {"sir": "dame", "dame": "sir", "madam": "mr"}
_NOT_PEOPLE = frozenset((*english.PLACE_KINDS, *english.DESIGNATORS, *english.NAMED_AFTER_TITLES))


@dataclass(frozen=True)
class GenderSwap(RatedPerturbation):
    """Every woman becomes a man and every man a woman: in pronouns, first names, titles and nouns."""

    family, language = "gender", "en"
    part: PoolSplit = "evaluation"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        people, usual = People(document), usual_names(self.part)
        first_names = {word: OPPOSITE[role] for word, role in people.roles.items() if role != "surname"}
        edits = {edit.start: edit for edit in people.rename(people.draw(first_names, usual, random))}
        for pronoun in find_pronouns(document):
            edits[pronoun.position] = pronoun.replaced(english.PARADIGMS[OPPOSITE[pronoun.gender]])
        edits |= {edit.start: edit for edit in _swap_nouns(document, people)}
        return (edit._replace(group="all") for edit in with_fitting_neighbours(document, edits.values()))


def _swap_nouns(document: Document, people: People) -> Iterator[Edit]:
    """An edit for each gendered title or noun that stands for people."""
    words, counterparts, names = document.words, gendered_words(), {*people.positions, *people.in_other_names}
    nouns = [at for at, word in enumerate(words) if key(word) in counterparts and at not in names]
    tags = penn_tags(document, [Span(at, at) for at in nouns])
    of_people = _opens_a_person(document)
    for sentence in document.sentence_spans:
        for at in (at for at in nouns if sentence.start <= at <= sentence.end):
            word, after = key(words[at]), words[at + 1 : sentence.end + 1]
            is_capitalised = words[at][0].isupper() and not " ".join(words[at - 1 : at + 3]).isupper()
            if is_capitalised and at not in of_people and _is_in_a_name(words, at, sentence, tags, people):
                continue
            precedes_name = "".join(after[:2]).lstrip(".")[:1].isupper()
            if word in _BEFORE_A_NAME and words[at][0].isupper() and precedes_name:
                yield Edit.replace(at, written_like(words[at], _BEFORE_A_NAME[word]))
            elif counterparts[word] and _is_a_person(word, tags[at], [other.lower() for other in after[:2]]):
                yield Edit.replace(at, written_like(words[at], counterparts[word]))


def _opens_a_person(document: Document) -> set[int]:
    """Where each mention of a he or a she begins, past any article."""
    words = document.words
    return {
        start + (start < end and words[start].lower() in english.DETERMINERS)
        for chain in document.clusters
        if pronoun_genders(document, chain)
        for start, end in chain
    }


def _is_a_person(word: str, tag: str, after: list[str]) -> bool:
    """Whether the word names a person, as it does not in `man the pumps`, `mother tongue` or `man-made`."""
    following = next((other for other in after if other != "-"), "")
    return (tag.startswith("NN") or word.endswith("male")) and following not in english.AFTER_IDIOMATIC_NOUN


def _is_in_a_name(
    words: tuple[str, ...], at: int, sentence: Span, tags: Mapping[int, str], people: People
) -> bool:
    """Whether a capitalised noun belongs to the name of a thing. A person's title does not."""

    def is_capitalised(position: int) -> bool:
        is_inside = sentence.start <= position <= sentence.end
        return is_inside and words[position][:1].isupper() and words[position] not in ("I", "My")

    def past_joiners(step: int) -> int:
        position = at + step
        while sentence.start < position < sentence.end and words[position] in english.NAME_JOINERS:
            position += step
        return position

    end = at
    while is_capitalised(end + 1) or words[end + 1 : end + 2] in (("'s",), ("’s",)):
        end += 1
    if any(key(word) in _NOT_PEOPLE for word in words[at + 1 : end + 1] if word[:1].isupper()):
        return True  # King 's College
    word, left, right = key(words[at]), past_joiners(-1), past_joiners(1)
    is_title = word in english.TITLES or word in english.NOT_NAMES
    before = words[at - 1].lower() if at > sentence.start else ""
    joiners = set(words[left + 1 : at])
    goes_on = is_capitalised(left) and (left > sentence.start or tags[left] == "NNP" or "of" in joiners)
    is_address = word in _BEFORE_A_NAME and not (goes_on and word in ("lady", "lord"))
    # Queen Beryl is a person even if no list has her name. An article shows a thing: the Prince Series.
    is_before_name = is_capitalised(at + 1) and not goes_on and before not in english.DETERMINERS
    if is_title and (
        is_address or is_before_name or people.role(at + 1) or key(words[end]) in english.OFFICES
    ):
        return False  # Mr. Lee, King Alphonso, Madam Speaker, and Dad
    is_office = is_title and right > at + 1 and before in (*english.DETERMINERS, ",", "as")
    if is_capitalised(right) and not is_office:
        return True  # Man City and King of Fighters, but not the Queen of Spain
    if goes_on:
        return not (is_title and joiners & {"and", "the", "'s", "’s"})  # Isle of Man, but not Ann and Dad
    is_first = not any(map(str.isalpha, words[sentence.start : at])) or words[at - 1] in ('"', "“", ":")
    return not (is_title or is_first)
