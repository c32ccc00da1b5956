"""Restores the usual case of text that is all in capitals, or has none. Encoders read such text badly."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from ...core.document import Document
from ...text.languages.english import CLITICS

LEAST_WORDS = 4  # fewer in capitals are as likely to be acronyms
LOWER_CASE_ODDS = 3  # a vocabulary also counts the capitals that start a sentence


def recase(document: Document, tokenizer: Any) -> Document:
    """The document with the same words, in the case that the tokenizer's vocabulary has most often."""
    has_no_capitals = "".join(document.words).islower()
    sentences: list[tuple[str, ...]] = []
    for is_caseless, run in groupby(document.sentences, lambda words: has_no_capitals or _in_capitals(words)):
        passage = list(run)
        words = [word for sentence in passage for word in sentence if word.lower() != word.upper()]
        if is_caseless and len(words) >= LEAST_WORDS:
            forms = _usual_forms(words, tokenizer)
            passage = [_as_sentence([forms.get(word, word) for word in sentence]) for sentence in passage]
        sentences += passage
    return (
        document if tuple(sentences) == document.sentences else replace(document, sentences=tuple(sentences))
    )


def _in_capitals(words: Sequence[str]) -> bool:
    text = "".join(words)
    return text == text.upper()


def _usual_forms(words: Sequence[str], tokenizer: Any) -> dict[str, str]:
    """Vocabularies list their subwords from the commonest down, so by Zipf's law an id gives a frequency."""
    choices = {word: (word.lower(), word.capitalize(), word.upper()) for word in words}
    forms = list({form for three in choices.values() for form in three})
    encoded = tokenizer([f" {form}" for form in forms], add_special_tokens=False, verbose=False)["input_ids"]
    rarity = {
        form: sum(math.log(10 * (n + 1)) for n in ids) for form, ids in zip(forms, encoded, strict=True)
    }
    pieces = dict(zip(forms, map(len, encoded), strict=True))

    def usual(lower: str, capitalised: str, upper: str) -> str:
        if not lower[0].isalpha() or lower in CLITICS:
            return lower
        # Capitals split a word into short, common pieces, so only an acronym that is one piece keeps them.
        other = min([capitalised, *[upper] * (pieces[upper] == 1)], key=rarity.__getitem__)
        return other if rarity[other] + math.log(LOWER_CASE_ODDS) < rarity[lower] else lower

    return {word: usual(*three) for word, three in choices.items()}


def _as_sentence(words: list[str]) -> tuple[str, ...]:
    first = next((n for n, word in enumerate(words) if word[:1].isalnum()), None)
    return tuple(word[0].upper() + word[1:] if n == first else word for n, word in enumerate(words))
