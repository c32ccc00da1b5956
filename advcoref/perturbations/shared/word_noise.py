"""What typos, misspellings and misreadings share: they damage single words, and spare pronouns."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from random import Random

from ...core.document import Document, Syntax
from ...core.edits import Edit
from ...text.languages import english
from ..contract import RatedPerturbation

_LONGEST_PRONOUN = 5  # letters


@dataclass(frozen=True)
class WordNoise(RatedPerturbation):
    """Damages single words. It never damages or makes a pronoun, as that would falsify the labels."""

    family = "noise"

    def damage(self, word: str, random: Random) -> str:
        """The word with a mistake in it, or as it is."""
        return word

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        spared = _spared_words(document, self.text_language)
        for position, word in enumerate(document.words):
            damaged = self.damage(word, random)
            if damaged != word and spared.isdisjoint((word.lower(), damaged.lower())):
                yield Edit.replace(position, damaged)


def _spared_words(document: Document, language: str | None) -> frozenset[str]:
    """English's pronouns, or another language's function words and what the file tags as pronouns."""
    if language == "en":
        return english.PRONOUNS
    words_and_tags = zip(document.words, document.syntax or (), strict=False)
    tagged = [word.lower() for word, tags in words_and_tags if _is_pronoun(tags)]
    if language:
        # A list may lack some pronouns. Without tags, the short mentions of one word show them.
        mentions = (document.words[start] for start, end in document.mentions if start == end)
        short = (word for word in mentions if word.islower() and len(word) <= _LONGEST_PRONOUN)
        return _function_words(language).union(tagged or short)
    is_english = 3 * sum(word in english.PRONOUNS for word in tagged) >= len(tagged)
    return english.PRONOUNS if is_english else frozenset(tagged)


def _is_pronoun(tags: Syntax) -> bool:
    """Possessives and demonstratives count too, though Universal Dependencies tags them as determiners."""
    features = tags.morphology or ""
    points = any(feature in features for feature in ("Poss=Yes", "PronType=Prs", "PronType=Dem"))
    return tags.upos == "PRON" or (tags.upos == "DET" and points)


@cache
def _function_words(language: str) -> frozenset[str]:
    from spacy.util import get_lang_class

    try:
        return frozenset(get_lang_class(language).Defaults.stop_words)
    except ImportError:  # spaCy does not know the language
        return frozenset()
