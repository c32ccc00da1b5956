"""Made-up sentences about two relatives, in which a reader can tell whom each name and pronoun means.

They are for training alone. The challenge set `everyday` shares no predicate and no name with them.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from random import Random

from ...core.phrases import Phrase
from ...text.languages import english
from .pronouns import DETERMINER, OBJECT, REFLEXIVE, SUBJECT

# A predicate is a verb, perhaps a preposition, and a noun phrase. _ is a person, and _'s is an owner. None
# names a place, which some corpora would label, or a definite thing, which the text around it might name too.
_PREDICATES = {
    "alone": """arrived; laughed; hesitated; objected; nodded; agreed; listened; sighed; retired; resigned;
        coughed; overslept; yawned; frowned; recovered; persisted; apologised; volunteered; fainted;
        prospered; whistled; lit a candle; wrote a memoir; sold an old clock; ordered a sandwich;
        won a scholarship; hummed a tune; peeled an orange; caught a cold; signed a petition;
        published a short pamphlet; knitted a scarf; asked for a receipt; sat on a stool;
        searched for a pencil; paid with a cheque; slept in a hammock; drew a diagram; gave a long lecture;
        boiled an egg; inherited a fortune; applied for a patent; kept a diary; borrowed a ladder;
        stood by a radiator; told an anecdote; filed a complaint""",
    "one's own": """mended _'s coat; misplaced _'s passport; polished _'s boots; packed _'s trunk;
        looked at _'s wristwatch; spoke about _'s childhood; revised _'s manuscript; insured _'s piano;
        described _'s symptoms; worried about _'s pension; ironed _'s apron; sprained _'s ankle""",
    "oneself": """excused _; steadied _; reproached _; amused _; muttered to _; consoled _; weighed _;
        fended for _""",
    "another's": """praised _'s handwriting; doubted _'s arithmetic; copied _'s notes; hid _'s spectacles;
        tripped over _'s umbrella; envied _'s patience; ignored _'s advice; repeated _'s joke""",
    "another": """thanked _; teased _; consulted _; interrupted _; forgave _; admired _; warned _; sketched _;
        scolded _; congratulated _; glanced at _; wrote to _; argued with _; bowed to _; depended on _""",
    "saying": """remarked; admitted; recalled; insisted; declared; murmured; exclaimed; stammered; retorted;
        boasted; objected; observed""",
    "telling": """assured _; informed _; explained to _; confessed to _; remarked to _; murmured to _;
        boasted to _; hissed at _; warned _; cabled _""",
}
PREDICATES = {kind: [words.split() for words in listed.split(";")] for kind, listed in _PREDICATES.items()}
_THEY = (*english.THEY[:REFLEXIVE], "themselves")
_I = ("I", "me", "my", "mine", "myself")
_YOU = ("you", "you", "your", "yours", "yourself")
_COMMA, _STOP = Phrase(",", ",", "punct"), Phrase(".", ".", "punct")


@dataclass(frozen=True)
class Relative:
    referent: Hashable  # the number of a chain, if the text has this person
    gender: english.Gender
    first_name: str
    surname: str
    title: str | None  # None for someone who goes by a first name

    def name(self, *, in_full: bool = False) -> Phrase:
        if in_full:
            name = Phrase(self.first_name, "NNP", after=(Phrase(self.surname, "NNP", "flat"),))
        elif self.title:
            name = Phrase(self.surname, "NNP", before=(Phrase(self.title, "NNP", "nmod:desc"),))
        else:
            name = Phrase(self.first_name, "NNP")
        return replace(name, markable="person", referent=self.referent, is_name=True)


def life_dates(born: int, died: int, random: Random) -> Phrase:
    """Such as `( 1901 – 1988 )` or `( 12 March 1901 – 4 May 1988 )`."""
    has_days = random.random() < 0.5

    def date(year: int, relation: str, opener: Phrase) -> Phrase:
        if not has_days:
            return Phrase(str(year), "CD", relation, opener=opener)
        month = Phrase(random.choice(sorted(english.MONTHS)).title(), "NNP", "compound")
        after = (month, Phrase(str(year), "CD", "nmod:unmarked"))
        return Phrase(str(random.randint(1, 28)), "CD", relation, after=after, opener=opener)

    birth = date(born, "nmod:unmarked", Phrase("(", "-LRB-", "punct"))
    death = date(died, "nmod", Phrase("–", ":", "punct"))
    return replace(birth, after=(*birth.after, death, Phrase(")", "-RRB-", "punct")))


class Scene:
    """Draws a few sentences. A pronoun is used only if the two differ in gender, or inside its own clause."""

    def __init__(self, relatives: tuple[Relative, Relative], random: Random):
        self._random = random
        self._one, self._other = random.sample(relatives, 2)
        self._named: set[Relative] = set()
        self._first_in_full = 0.8  # how often a first mention has the surname

    def sentences(self, *, as_couple: bool) -> list[Phrase]:
        random, one, other = self._random, self._one, self._other
        if as_couple:
            couple = frozenset((one.referent, other.referent))
            opening = self._clause(self._couple(couple), _THEY, couple)
            later = [self._clause(_pronoun(_THEY, SUBJECT, couple), _THEY, couple) for _ in range(2)]
            clauses = [opening, *later][: random.randint(2, 3)]
        else:
            clauses = [self._about(one, other)]
            clauses += [] if other in self._named else [self._about(other, one)]
        for _ in range(random.randint(0, 1) if as_couple else random.randint(1, 3)):
            clauses.append(self._about(*random.sample((one, other), 2)))
        sentences = []
        while clauses:
            sentence = clauses.pop(0)
            if clauses and random.random() < 0.35:
                sentence = self._joined(sentence, clauses.pop(0))
            sentences.append(_sentence(sentence))
        quotations = random.choice([0, 0, 0, 1, 1, 2])
        return [*sentences, *(self._quotation(*random.sample((one, other), 2)) for _ in range(quotations))]

    def dialogue(self) -> list[Phrase]:
        """Opens with a quotation, so that only its "I" and "you" can be the names' antecedents."""
        random, one, other = self._random, self._one, self._other
        self._first_in_full = 0.25
        sentences = [self._quotation(one, other)]
        if random.random() < 0.5:
            sentences.append(self._quotation(other, one))
        if random.random() < 0.3:
            sentences.append(_sentence(self._about(*random.sample((one, other), 2))))
        return sentences

    def _takes_pronoun(self, relative: Relative) -> bool:
        is_clear = relative in self._named and self._one.gender != self._other.gender
        return is_clear and self._random.random() < 0.7

    def _name(self, relative: Relative) -> Phrase:
        full_share = 0 if relative.title else 0.3 if relative in self._named else self._first_in_full
        self._named.add(relative)
        return relative.name(in_full=self._random.random() < full_share)

    def _subject(self, relative: Relative) -> Phrase:
        pronoun = _pronoun(english.PARADIGMS[relative.gender], SUBJECT, relative.referent)
        return pronoun if self._takes_pronoun(relative) else self._name(relative)

    def _couple(self, referent: Hashable) -> Phrase:
        """`Mr. and Mrs. Lee`, or two whole names. The first of two is a mention inside the coordination."""
        one, other, conjunction = self._one, self._other, Phrase("and", "CC", "cc")
        if one.title and other.title and self._random.random() < 0.6:
            his, her = (one.title, other.title) if one.gender == "male" else (other.title, one.title)
            titles = Phrase(his, "NNP", "nmod:desc", after=(Phrase(her, "NNP", "conj", (conjunction,)),))
            return Phrase(
                one.surname, "NNP", before=(titles,), markable="person", referent=referent, is_name=True
            )
        self._named |= {one, other}
        in_full = not one.title and self._random.random() < 0.3
        second = replace(other.name(in_full=in_full), relation="conj", opener=conjunction)
        return replace(one.name(in_full=in_full), conjunct=second, coordination=referent)

    def _about(self, relative: Relative, other: Relative) -> Phrase:
        """No name is an owner, since corpora differ on whether its mention includes the 's."""
        random, subject = self._random, self._subject(relative)
        if random.random() < 0.65:
            return self._clause(subject, english.PARADIGMS[relative.gender], relative.referent)
        if not self._takes_pronoun(other):
            return _clause(subject, random.choice(PREDICATES["another"]), self._name(other))
        return self._towards(subject, english.PARADIGMS[other.gender], other.referent)

    def _clause(self, subject: Phrase, pronouns: english.Paradigm, referent: Hashable) -> Phrase:
        """A clause that mentions nobody but its subject."""
        (kind,) = self._random.choices(["alone", "one's own", "oneself"], [7, 2, 1])
        pronoun = _pronoun(pronouns, DETERMINER if kind == "one's own" else REFLEXIVE, referent)
        return _clause(subject, self._random.choice(PREDICATES[kind]), pronoun)

    def _joined(self, first: Phrase, second: Phrase) -> Phrase:
        word = self._random.choice(["and", "but", "while", "after", "before", "although", "when"])
        if word in ("and", "but"):
            second = replace(
                second, relation="conj", before=(_COMMA, Phrase(word, "CC", "cc"), *second.before)
            )
        else:
            second = replace(second, relation="advcl", before=(Phrase(word, "IN", "mark"), *second.before))
        return replace(first, after=(*first.after, second))

    def _quotation(self, speaker: Relative, hearer: Relative) -> Phrase:
        """Such as `"I thanked you," she assured Bo.` The speaker is named before the words or after them."""
        random = self._random
        me, you = (_I, speaker.referent), (_YOU, hearer.referent)
        has_hearer = random.random() < 0.6
        (pronouns, referent), other = random.choice([(me, you), (you, me)]) if has_hearer else (me, you)
        subject = _pronoun(pronouns, SUBJECT, referent)
        if has_hearer and random.random() < 0.6:
            said = self._towards(subject, *other)
        else:
            said = self._clause(subject, pronouns, referent)
        names_hearer = has_hearer or random.random() < 0.3
        if has_hearer and random.random() < 0.3:
            said = self._joined(said, self._clause(_pronoun(other[0], SUBJECT, other[1]), *other))
        elif not names_hearer and self._takes_pronoun(hearer):  # "She teased me," he admitted.
            third = _pronoun(english.PARADIGMS[hearer.gender], SUBJECT, hearer.referent)
            said = self._towards(third, *me)
        teller = self._subject(speaker)
        if names_hearer:
            clause = _clause(teller, random.choice(PREDICATES["telling"]), self._name(hearer))
        else:
            clause = _clause(teller, random.choice(PREDICATES["saying"]), teller)
        opening, closing = random.choice([('"', '"'), ("“", "”")])
        is_first = random.random() < 0.75
        said = _capitalised(said)
        before = (Phrase(opening, "``", "punct"), *said.before)
        ending = random.choice(
            [_COMMA if is_first else _STOP] * 4 + [Phrase(mark, ".", "punct") for mark in "?!"]
        )
        after = (*said.after, ending, Phrase(closing, "''", "punct"))
        said = replace(said, relation="ccomp", before=before, after=after)
        if not is_first:
            return _capitalised(replace(clause, after=(*clause.after, _COMMA, said)))
        if not names_hearer and teller.is_name and random.random() < 0.5:  # "...," admitted Ann
            clause = replace(clause, before=(), after=clause.before)
        return replace(clause, before=(said, *clause.before), after=(*clause.after, _STOP))

    def _towards(self, subject: Phrase, pronouns: english.Paradigm, referent: Hashable) -> Phrase:
        """A clause with a pronoun for somebody other than its subject."""
        kind, form = self._random.choice([("another", OBJECT), ("another's", DETERMINER)])
        return _clause(subject, self._random.choice(PREDICATES[kind]), _pronoun(pronouns, form, referent))


def _pronoun(paradigm: english.Paradigm, form: int, referent: Hashable) -> Phrase:
    return Phrase(
        paradigm[form], "PRP$" if form == DETERMINER else "PRP", markable="person", referent=referent
    )


def _clause(subject: Phrase, predicate: list[str], person: Phrase) -> Phrase:
    """`person` fills the predicate's gap, if it has one."""
    verb, *rest = predicate
    clause = Phrase(verb, "VBD", before=(replace(subject, relation="nsubj"),))
    if not rest:
        return clause
    preposition = Phrase(rest.pop(0), "IN", "case") if rest[0] in english.PREPOSITIONS else None
    modifiers = tuple(
        replace(person, relation="nmod:poss")
        if word == "_'s"
        else (Phrase(word, "DT", "det") if word in english.ARTICLES else Phrase(word, "JJ", "amod"))
        for word in rest[:-1]
    )
    noun = person if rest == ["_"] else Phrase(rest[-1], "NN", before=modifiers, markable="object")
    return replace(
        clause, after=(replace(noun, relation="obl" if preposition else "obj", opener=preposition),)
    )


def _sentence(clause: Phrase) -> Phrase:
    return _capitalised(replace(clause, after=(*clause.after, _STOP)))


def _capitalised(phrase: Phrase) -> Phrase:
    if phrase.before:
        return replace(phrase, before=(_capitalised(phrase.before[0]), *phrase.before[1:]))
    return replace(phrase, word=phrase.word[0].upper() + phrase.word[1:])
