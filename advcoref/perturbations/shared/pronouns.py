"""The gendered pronouns of a text, each with its grammatical form."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...core.document import Document, Span
from ...core.edits import Edit
from ...text.languages import english
from ...text.languages.english import PRONOUN_GENDERS
from ...text.tags import penn_tags

OPPOSITE: dict[Any, Any] = {"female": "male", "male": "female"}
SUBJECT, OBJECT, DETERMINER, POSSESSIVE, REFLEXIVE = range(5)  # positions in an `english.Paradigm`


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
        genders = list(map(PRONOUN_GENDERS.get, near))
        pairs = zip(genders, near[1:], genders[2:], strict=False)
        return any(middle in ("or", "/") and {first, last} == {*OPPOSITE} for first, middle, last in pairs)

    def replaced(self, paradigm: english.Paradigm) -> Edit:
        """The edit to the same form of `paradigm`. The edits for one gender are a group."""
        new = cased_like(self.words[self.position], paradigm[self.form])
        return Edit.replace(self.position, new, group=self.gender)


def find_pronouns(document: Document) -> list[Pronoun]:
    words = document.words
    positions = [
        (at, sentence)
        for sentence in document.sentence_spans
        for at in range(sentence.start, sentence.end + 1)
        if words[at].lower() in PRONOUN_GENDERS
    ]
    tags = penn_tags(document, [sentence for _, sentence in positions])
    pronouns = []
    for at, sentence in positions:
        ahead = range(at, min(at + 3, sentence.end + 1))
        # In "her Applied Cognition Lab", a capital says more than the tag does.
        ahead_tags = ["NNP" if n > at and _is_name_like(words[n]) else tags[n] for n in ahead]
        form = _form([words[n].lower() for n in ahead], ahead_tags)
        pronouns.append(Pronoun(at, PRONOUN_GENDERS[words[at].lower()], form, words, tags, sentence))
    return pronouns


def _is_name_like(word: str) -> bool:
    return word.istitle() and word != "I"


def _form(words: Sequence[str], tags: Sequence[str]) -> int:
    """The grammatical form of the first of `words`. The others are the two that follow it."""
    word, following, later = [*words, "", ""][:3]
    if word not in ("her", "his"):
        return english.PARADIGMS[PRONOUN_GENDERS[word]].index(word)
    tag, following_tag, later_tag = [*tags, "", ""][:3]
    if word == "his":
        return POSSESSIVE if _stands_alone(following, later, following_tag, later_tag) else DETERMINER
    is_adverb = following.endswith("ly") and following not in english.NOT_ADVERBS and following_tag != "NNP"
    if is_adverb and later != "," and _stands_alone(following, later, "RB", later_tag):
        return OBJECT  # spoke with her briefly
    return DETERMINER if tag == "PRP$" or (following in ("or", "/") and later == "his") else OBJECT


def _stands_alone(following: str, later: str, following_tag: str, later_tag: str) -> bool:
    """Whether no noun phrase follows a pronoun: `a friend of his called`, but not `his collected works`."""
    if following_tag == "NNP":
        return False
    if later == "-" or (following in ("and", "or", "/") and later in ("her", "their", "my", "your", "our")):
        return False  # his in-laws, his or her name
    if following in ("", *".,;:!?)”") or following in english.AFTER_POSSESSIVE_PRONOUN:
        return True
    if following == '"':
        return not later[:1].isalnum() or later in english.SUBJECTS
    if following_tag == "MD":
        return later_tag.startswith(("VB", "RB"))
    is_verb = following_tag in ("VBD", "VBN", "VBZ") or following in english.IRREGULAR_PAST - {"left"}
    is_verb |= following.endswith("ed") and len(following) > 4 and following not in english.NOUNS_IN_ED
    is_adverb = following_tag == "RB" or following == "too"
    opens_phrase = later_tag.startswith(("JJ", "NN", "VBG", "VBN", "RB" if is_adverb else "CC"))
    is_object = following_tag in ("VBD", "VBZ") and later_tag == "NNP"
    return (is_verb or is_adverb) and (is_object or not opens_phrase)


def cased_like(original: str, word: str) -> str:
    return word.upper() if original.isupper() else word.capitalize() if original[0].isupper() else word
