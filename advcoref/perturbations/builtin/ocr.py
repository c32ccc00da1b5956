from dataclasses import dataclass
from random import Random

from ...core.settings import Share
from ...text.languages import english
from ..shared.word_noise import WordNoise


@dataclass(frozen=True)
class Ocr(WordNoise):
    """A scanner's misreadings, such as rn for m."""

    rate: Share = 0.1

    def damage(self, word: str, random: Random) -> str:
        places = [(at, old) for old in english.LOOK_ALIKES if (at := word.find(old)) >= 0]
        if len(word) < 3 or not places:
            return word
        at, old = random.choice(places)
        return word[:at] + english.LOOK_ALIKES[old] + word[at + len(old) :]
