"""What a language's file may hold. Every list may be left out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any
from unicodedata import normalize

from pydantic import BeforeValidator, StringConstraints


def _split(words: Any) -> Any:
    return normalize("NFC", words).split() if isinstance(words, str) else words


Word = Annotated[str, StringConstraints(pattern=r"^\S+$")]
Words = Annotated[tuple[Word, ...], BeforeValidator(_split)]  # a list, or one string with spaces between
WordSet = Annotated[frozenset[Word], BeforeValidator(_split)]


@dataclass(frozen=True)
class Names:
    """People's names. Only a language in which a name keeps its form, but for `endings`, can have them."""

    female: Words
    male: Words
    surnames: Words
    endings: Words = ()  # that any name may take, such as a genitive's s
    without_endings: Words = ()  # a name that ends in one of these takes none, and is never a new name
    openings: tuple[Words, ...] = ()  # each group changes the word before a name, as a vowel does in French


@dataclass(frozen=True)
class Language:
    """Words are in lower case, apart from names and sentences."""

    code: str
    keyboard: Words = ()  # its rows
    plain_letters: Mapping[str, str] = field(default_factory=dict)  # where dropping the mark is not the way
    quotation_marks: Annotated[tuple[Word, Word], BeforeValidator(_split)] = ("“", "”")

    pronouns: WordSet = frozenset()
    pronouns_of_things: WordSet = frozenset()  # those that could point to something in the sentence before
    things_have_gender: bool = True  # so that any pronoun of the third person could
    drops_subjects: bool = True

    fillers: Words = ()
    repeated_in_speech: WordSet = frozenset()
    clitics: WordSet = frozenset()  # no hesitation comes before these

    unrelated_sentences: tuple[Words, ...] = ()  # with no pronoun and no person
    names: Names | None = None
    left_out: Mapping[str, str] = field(default_factory=dict)  # why, by a family of perturbations

    # For the heads of mentions, the kinds of errors, and mention pairs.
    modifier_openers: WordSet = frozenset(",")  # they end a noun phrase's core
    conjunctions: WordSet = frozenset("&")  # that coordinate noun phrases
    pronoun_kinds: Mapping[str, WordSet] = field(default_factory=dict)
    determiners: Mapping[str, WordSet] = field(default_factory=dict)  # definite, demonstrative, indefinite


def kind_of(word: str, kinds: Mapping[str, frozenset[str]]) -> str | None:
    """The name of the list that holds `word`."""
    return next((kind for kind, words in kinds.items() if word in words), None)
