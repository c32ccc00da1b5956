from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import NamedTuple

from advcoref.adversarial.augmentation import TextAdversary
from advcoref.core.document import Document, Entity, Span
from advcoref.core.edits import Edit, EditMap
from advcoref.core.phrases import Phrase, put_phrases
from advcoref.data.corpus import SINGLETON_SHARE
from advcoref.leakage.chains import NamedChain
from advcoref.leakage.orthography import key, split_ending
from advcoref.leakage.people import Role
from advcoref.perturbations.contract import Changed, Perturbation
from advcoref.perturbations.shared.people import People
from advcoref.perturbations.shared.pronouns import OPPOSITE
from advcoref.perturbations.shared.scenes import Relative, Scene, life_dates
from advcoref.perturbations.shared.word_lists import census_names, usual_names
from advcoref.text.languages import english

RENAMED_PAIRS = 2  # at most, of those with one of the text's own people
RENAMED_SHARE = 2 / 3  # of copies. The others keep their people's names, so that those are still learnt
WORDS_PER_SCENE, WORDS_PER_DIALOGUE = 400, 250
TITLES = {"male": ("Mr.",), "female": ("Mrs.", "Mrs.", "Mrs.", "Ms.", "Miss")}
_NEOPRONOUNS = {word for sets in english.NEOPRONOUNS.values() for paradigm in sets for word in paradigm}
_POINTING_BACK = (english.THIRD_PERSON | _NEOPRONOUNS).union(("this", "that", "these", "those"))

Pair = tuple[Relative, Relative]


@dataclass(frozen=True)
class Relatives(TextAdversary, Perturbation):
    """People come to share a surname, as Mr. and Mrs. Lee do, and made-up sentences tell of such pairs."""

    family, language = "names", "en"

    def apply(self, documents: Sequence[Document], seed: int) -> list[Changed]:
        return [
            _Casting(document, self.random(document, seed)).changed(number)
            for number, document in enumerate(documents)
        ]


class _Person(NamedTuple):
    """Someone whom the text names, and calls he or she."""

    chain: int
    gender: english.Gender
    names: list[Span]  # each with its titles


class _Casting:
    """The changes to one document."""

    def __init__(self, document: Document, random: Random):
        self.document, self.random, self.people = document, random, People(document)
        self.taken = set(self.people.taken)
        self.phrases: dict[Edit, Sequence[Phrase]] = {}

    def changed(self, number: int) -> Changed:
        document, random = self.document, self.random
        renamable = sorted(self._renamable(), key=lambda person: -len(person.names))
        pairs: list[Pair] = []
        if random.random() < RENAMED_SHARE:
            while renamable and len(pairs) < RENAMED_PAIRS:
                pairs.append(self._pair(renamable))
        pairs.append(self._pair([]))
        for turn in range(self._count(WORDS_PER_SCENE)):
            self._insert_scene(pairs[turn % len(pairs)])
        for _ in range(self._count(WORDS_PER_DIALOGUE)):
            self._insert_scene(self._pair([], titled_share=0.35), is_dialogue=True)
        if not self.phrases:
            return Changed.edited(number, document)
        singletons = sum(len(chain) == 1 for chain in document.clusters) > SINGLETON_SHARE * len(
            document.clusters
        )
        edit_map = EditMap(self.phrases)
        word_map = edit_map.images(len(document.words))
        return Changed(put_phrases(document, self.phrases, singletons), {number: word_map}, edit_map.edits)

    def _count(self, words_for_each: int) -> int:
        return round(len(self.document.words) / words_for_each + self.random.random() - 0.5)

    def _renamable(self) -> Iterator[_Person]:
        """Those whose names can all be replaced, with no trace left in their mentions and no label lost."""
        document, words = self.document, self.document.words
        bearers = {head.name: chain.index for chain in self.people.chains for head in chain.head_names}
        claimed: set[int] = set()
        for chain in self.people.chains:
            heads = [head.name for head in chain.head_names]
            if len(chain.pronouns) != 1 or any(head.coordinated for head in chain.head_names):
                continue
            name_words = {key(word) for name in heads for word in words[name.start : name.end + 1]}
            # A name outside all chains, such as a heading, is this person's too if it has no other word.
            others = [
                name
                for name in self.people.names
                if name not in bearers
                and name_words.issuperset(map(key, words[name.start : name.end + 1]))
                and self._with_titles(name).start == name.start
            ]
            names = sorted({self._with_titles(name) for name in (*heads, *others)})
            covered = [at for start, end in names for at in range(start, end + 1)]
            inside = {at for start, end in document.clusters[chain.index] for at in range(start, end + 1)}
            if (
                len(covered) == len(set(covered) - claimed)
                and not any(
                    key(words[at]) in name_words - english.TITLES for at in inside.difference(covered)
                )
                and all(self._is_replaceable(name, chain) for name in names)
            ):
                claimed.update(covered)
                yield _Person(chain.index, min(chain.pronouns), names)

    def _with_titles(self, name: Entity) -> Span:
        words, start = self.document.words, name.start
        first = next(span.start for span in self.document.sentence_spans if span.end >= start)
        while start > first:
            title = start - 1 - (words[start - 1] == "." and start - 1 > first)
            if not (words[title][:1].isupper() and key(words[title]) in english.TITLES - {"the", "dear"}):
                break
            start = title
        return Span(start, name.end)

    def _is_replaceable(self, name: Span, chain: NamedChain) -> bool:
        """Not in `Earl of Derby`, nor with a possessive joined to it, nor where a mention ends inside it."""
        document, words = self.document, self.document.words
        overlapping = [m for m in document.mentions if m.start <= name.end and name.start <= m.end]
        widened = {(min(start, name.start), max(end, name.end)) for start, end in overlapping}
        mentions = document.clusters[chain.index]
        return (
            len(widened) == len(overlapping)
            and all(m in mentions or (m.start <= name.start and name.end <= m.end) for m in overlapping)
            and not any(
                start < name.start <= end and words[name.start - 1] == "of" for start, end in mentions
            )
            and not any(name.start < span.start <= name.end for span in document.sentence_spans)
            and split_ending(words[name.end])[1] in ("", ".")
        )

    def _pair(self, renamable: list[_Person], titled_share: float = 0.65) -> Pair:
        """Two relatives. They are taken from `renamable` while it has any that fit, and are else made up."""
        random = self.random
        has_titles, surname = random.random() < titled_share, self._draw("surname")
        drops_stop = random.random() < 0.15

        def relative(gender: english.Gender) -> Relative:
            person = next((person for person in renamable if person.gender == gender), None)
            first_name = self._draw(gender)
            title = random.choice(TITLES[gender]).removesuffix("." * drops_stop) if has_titles else None
            member = Relative(person.chain if person else first_name, gender, first_name, surname, title)
            if person:
                renamable.remove(person)
                self._rename(person, member)
            return member

        one = relative(renamable[0].gender if renamable else random.choice(list(english.PARADIGMS)))
        return one, relative(OPPOSITE[one.gender] if has_titles or random.random() < 0.6 else one.gender)

    def _draw(self, role: Role) -> str:
        names = (census_names if role == "surname" else usual_names)("training")[role]
        name = self.random.choice([name for name in names if name not in self.taken] or names)
        self.taken.add(name)
        return name.capitalize()

    def _rename(self, person: _Person, relative: Relative) -> None:
        document, random = self.document, self.random
        for turn, (start, end) in enumerate(person.names):
            in_full = random.random() < ((0, 0.4) if turn else (0.25, 1))[relative.title is None]
            name = relative.name(in_full=in_full)
            self.phrases[Edit(start, end + 1, name.words)] = [name]
        # As in a biography: after the first name that is a whole mention and opens a sentence.
        openings = {span.start for span in document.sentence_spans} - {
            span.end for span in document.sentence_spans
        }
        for start, end in person.names:
            following = "".join(document.words[end + 1 : end + 2])
            if start in openings and (start, end) in document.clusters[person.chain] and following.islower():
                years = [year for year in range(1800, 1950) if str(year) not in document.words]
                if following.isalpha() and years and random.random() < 0.3:
                    dates = life_dates(born := random.choice(years), born + random.randint(40, 75), random)
                    self.phrases[Edit.insert(end + 1, *dates.words)] = [dates]
                break

    def _insert_scene(self, pair: Pair, *, is_dialogue: bool = False) -> None:
        """It follows a mention of one of the two if it can, and never parts a pronoun from its antecedent."""
        document, random = self.document, self.random
        chains = [relative.referent for relative in pair if isinstance(relative.referent, int)]
        blocked = {at for start, end in document.mentions for at in range(start + 1, end + 1)}
        blocked.update(edit.start for edit in self.phrases if edit.is_sentence)
        for number, chain in enumerate(document.clusters):
            if number not in chains or pair[0].gender == pair[1].gender:
                for earlier, later in pairwise(sorted(chain)):
                    if document.text(later).lower() in _POINTING_BACK:
                        blocked.update(range(earlier.start + 1, later.start + 1))
        gaps = [(before, after.start) for before, after in pairwise(document.sentence_spans)]
        gaps = [(before, gap) for before, gap in gaps if gap not in blocked and gap < len(document.words)]
        starts = {mention.start for number in chains for mention in document.clusters[number]}
        near = [(before, gap) for before, gap in gaps if not starts.isdisjoint(range(before.start, gap))]
        if gaps:
            # The text may already have a chain for two of its own people together.
            scene, as_couple = Scene(pair, random), len(chains) < 2 and random.random() < 0.45
            sentences = scene.dialogue() if is_dialogue else scene.sentences(as_couple=as_couple)
            words = [word for sentence in sentences for word in sentence.words]
            self.phrases[Edit.insert(random.choice(near or gaps)[1], *words, is_sentence=True)] = sentences
