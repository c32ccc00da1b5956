"""The gendered pronouns of a text, each with its grammatical form."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..document import Document, Span
from ..edits import Edit
from ..text import english
from ..text.tags import find_tags

OPPOSITE: dict[Any, Any] = {"female": "male", "male": "female"}
SUBJECT, OBJECT, DETERMINER, POSSESSIVE, REFLEXIVE = range(5)  # places in an `english.Paradigm`
_GENDERS = {word: gender for gender, words in english.GENDERED_PRONOUNS.items() for word in words}


class Pronoun(NamedTuple):
    position: int
    gender: english.Gender
    form: int
    words: Sequence[str]  # the document's
    tags: dict[int, str]  # those of its sentence, at least
    sentence: Span

    @property
    def is_generic(self) -> bool:
        """Whether it is half of `he or she`, or of `his/her`."""
        near = [word.lower() for word in self.words[max(self.position - 2, 0) : self.position + 3]]
        return any(
            first in _GENDERS and middle in ("or", "/") and _GENDERS.get(last) == OPPOSITE[_GENDERS[first]]
            for first, middle, last in zip(near, near[1:], near[2:], strict=False)
        )

    def replaced(self, paradigm: english.Paradigm) -> Edit:
        """All the pronouns of one gender change together."""
        return Edit.replace(
            self.position, cased_like(self.words[self.position], paradigm[self.form]), group=self.gender
        )


def find_pronouns(document: Document) -> list[Pronoun]:
    words = document.words
    places = [
        (at, sentence)
        for sentence in document.sentence_spans
        for at in range(sentence.start, sentence.end + 1)
        if words[at].lower() in _GENDERS
    ]
    tags = find_tags(document, [sentence for _, sentence in places])
    return [
        Pronoun(
            at,
            _GENDERS[words[at].lower()],
            _form(words[at : sentence.end + 1][:3], tags[at]),
            words,
            tags,
            sentence,
        )
        for at, sentence in places
    ]


def _form(words: Sequence[str], tag: str) -> int:
    word, following, later = [*map(str.lower, words), "", ""][:3]
    if word == "her":
        return DETERMINER if tag == "PRP$" or (following in ("or", "/") and later == "his") else OBJECT
    if word == "his":
        stands_alone = following in ("", *".,;:!?)") or following in english.AFTER_POSSESSIVE_PRONOUN
        return POSSESSIVE if stands_alone else DETERMINER
    return english.PARADIGMS[_GENDERS[word]].index(word)


def cased_like(original: str, word: str) -> str:
    return word.upper() if original.isupper() else word.capitalize() if original[0].isupper() else word


def keeps_meaning(word: str, damaged: str) -> bool:
    """One letter turns she into the, and them into then. So no pronoun is damaged, and none is made."""
    return english.PRONOUNS.isdisjoint((word.lower(), damaged.lower()))
