import re
from dataclasses import dataclass
from unicodedata import normalize

from ..shared.word_noise import Respelling

# Elsewhere a mark is a vowel or makes another letter, as in Devanagari and Cyrillic, and nobody omits it.
ACCENT = re.compile("(?<=[a-zA-Z\u0391-\u03c9])[\u0300-\u036f]+")
POINT = re.compile("[\u05b0-\u05bd\u05c1\u05c2\u064b-\u0652]")  # the vowel points of Hebrew and Arabic
WITHOUT_STROKE = dict(zip("łøđħıё", "lodhiе", strict=True))


@dataclass(frozen=True)
class NoDiacritics(Respelling):
    """Text typed with no accents, as on a foreign keyboard."""

    def respell(self, word: str) -> str:
        if word.isascii():
            return word
        plain, letters = WITHOUT_STROKE | dict(self.lists.plain_letters), []
        for letter in normalize("NFC", word):
            new = plain.get(letter.lower(), letter)
            letters.append(new if letter.islower() else new.upper() if word.isupper() else new.capitalize())
        bare = normalize("NFC", POINT.sub("", ACCENT.sub("", normalize("NFD", "".join(letters)))))
        return bare if bare and bare != normalize("NFC", word) else word
