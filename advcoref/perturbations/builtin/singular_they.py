from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random

from ...core.document import Cluster, Document
from ...core.edits import Edit
from ...text.languages import english
from ..contract import RatedPerturbation
from ..shared.agreement import plural_verbs
from ..shared.pronouns import OPPOSITE, Pronoun, find_pronouns


@dataclass(frozen=True)
class SingularThey(RatedPerturbation):
    """One of he and she becomes they, and its verbs agree, unless a plural nearby could claim the word."""

    family, language = "gender", "en"

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        pronouns = [pronoun for pronoun in find_pronouns(document) if not pronoun.is_generic]
        chains = {start: chain for chain in document.clusters for start, end in chain if start == end}
        genders = sorted({pronoun.gender for pronoun in pronouns if pronoun.position in chains})
        gender = random.choice(genders or ["female", "male"])
        chosen = _clear_of_plurals(document, pronouns, gender, chains)
        if not chosen and len(genders) != 1:
            chosen = _clear_of_plurals(document, pronouns, OPPOSITE[gender], chains)
        edits: dict[int, Edit] = {}
        for pronoun in chosen:
            edits[pronoun.position] = pronoun.replaced(english.THEY)
            for verb, plural in plural_verbs(pronoun, document.syntax).items():
                edits[verb] = Edit.replace(verb, plural, group=pronoun.gender)
        return edits.values()


def _clear_of_plurals(
    document: Document, pronouns: Sequence[Pronoun], gender: str, chains: dict[int, Cluster]
) -> list[Pronoun]:
    """The pronouns of those people of one gender whom a reader could still follow as "they", all of each."""
    pronouns = [pronoun for pronoun in pronouns if pronoun.gender == gender]
    labelled = [pronoun.position for pronoun in pronouns if pronoun.position in chains]
    people = defaultdict[Cluster, list[Pronoun]](list)
    for pronoun in pronouns:
        # Sets such as GAP label one pronoun. The others are most often the same person's.
        nearest = min(labelled, key=lambda at: abs(at - pronoun.position), default=-1)
        people[chains.get(nearest, ())].append(pronoun)
    return [
        pronoun for person in people.values() if not _has_plural_rival(document, person) for pronoun in person
    ]


def _has_plural_rival(document: Document, pronouns: Sequence[Pronoun]) -> bool:
    """Whether a nearby "they", or a plural noun since the last pronoun, could claim one of the pronouns."""
    starts, previous = [sentence.start for sentence in document.sentence_spans], None
    for pronoun in pronouns:
        start = starts[max(bisect_right(starts, pronoun.position) - 2, 0)]
        near = [word.lower() for word in document.words[start : pronoun.sentence.end + 1]]
        since = start if previous is None else max(previous, pronoun.sentence.start)
        if not english.PLURAL_PRONOUNS.isdisjoint(near):
            return True
        if any(map(_names_people, document.words[since : pronoun.position])):
            return True
        previous = pronoun.position
    return False


def _names_people(word: str) -> bool:
    by_ending = word.islower() and word.endswith(english.PEOPLE_ENDINGS) and word not in english.NOT_PEOPLE
    return by_ending or word.lower() in english.PEOPLE
