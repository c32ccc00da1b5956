"""How names are written: case, accents, initials, and the words that stand beside a name."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

APOSTROPHES = ("'", "’")
_LETTER_RUN = re.compile(r"[^\W\d_]+")
_ENDING = re.compile(r"(.*?\w\w\*?)(['’][sS]?|\.)?", re.DOTALL)


def fold(text: str) -> str:
    """Lower case without accents: the form in which names are compared."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def vocabulary(texts: Iterable[str]) -> frozenset[str]:
    """Every folded run of letters, so that `Smith-Jones's` rules out both of its names."""
    return frozenset(_LETTER_RUN.findall(fold(" ".join(set(texts)))))


def split_ending(word: str) -> tuple[str, str]:
    """A word, and the possessive or full stop that the tokeniser left on it."""
    match = _ENDING.fullmatch(word)
    return (match[1], match[2] or "") if match else (word, "")


def key(word: str) -> str:
    return fold(split_ending(word)[0])


def is_initials(word: str) -> bool:
    """`J`, `J.` or `J.K.`."""
    return word.isupper() and all(len(part) == 1 and part.isalpha() for part in word.rstrip(".").split("."))


def initials(name: Sequence[str]) -> str:
    return "".join(fold(word)[:1] for word in name)


def replace_initials(word: str, letters: str) -> str:
    """`L.A.` with other letters."""
    remaining = iter(letters.upper())
    return "".join(next(remaining, c) if c.isalpha() else c for c in word)


def written_like(original: str, replacement: str) -> str:
    """The replacement with the original's capitals and ending."""
    stem, ending = split_ending(original)
    if stem.isupper() and len(stem) > 1:
        return replacement.upper() + ending
    if stem.islower() and stem[0] != "*":
        return replacement + ending
    if replacement.startswith("mc"):
        return "Mc" + replacement[2:].capitalize() + ending
    return replacement.capitalize() + ending


def plural(name: str) -> str:
    return name + ("es" if name.endswith(("s", "x", "z", "ch", "sh")) else "s")
