"""What perturbations for any language ask of a word: from the language's lists, or else from its tags."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, groupby
from unicodedata import category

from ...core.document import Document, Span, Syntax
from ...text.languages import english, find_language
from ...text.spans import covered

_LONGEST_PRONOUN = 5  # letters


def is_lettered(word: str) -> bool:
    """Like `str.isalpha`, but it also accepts the vowel signs of Indian scripts."""
    return word.isalpha() or all(category(sign)[0] in "LM" for sign in word)


def in_multiword_tokens(document: Document) -> set[int]:
    return covered(document.multiword_tokens)


def mention_pieces(document: Document) -> Iterator[Span]:
    """The runs of words that make up the discontinuous mentions of its CoNLL-U."""
    source = document.conllu
    for mention in chain.from_iterable((source and source.chains) or ()):
        words = [word for word, steps in mention.nodes if not steps]
        if words and words[-1] - words[0] >= len(words):
            for _, run in groupby(enumerate(words), key=lambda pair: pair[1] - pair[0]):
                piece = [word for _, word in run]
                yield Span(piece[0], piece[-1])


def pronouns_of(document: Document, language: str | None) -> frozenset[str]:
    """The language's listed pronouns, or else its function words, and those that the file shows."""
    listed = find_language(language).pronouns if language else None
    if listed is english.PRONOUNS:  # this list is complete, so tags add nothing
        return english.PRONOUNS
    words_and_tags = zip(document.words, document.syntax or (), strict=False)
    tagged = [word.lower() for word, tags in words_and_tags if is_pronoun(tags)]
    if listed:
        return listed.union(tagged)
    if language:
        # A list may lack some pronouns. Without tags, the short mentions of one word show them.
        mentions = (document.words[start] for start, end in document.mentions if start == end)
        short = (word for word in mentions if word.islower() and len(word) <= _LONGEST_PRONOUN)
        return _function_words(language).union(tagged or short)
    is_english = 3 * sum(word in english.PRONOUNS for word in tagged) >= len(tagged)
    return english.PRONOUNS if is_english else frozenset(tagged)


def is_pronoun(tags: Syntax) -> bool:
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
