from dataclasses import dataclass
from random import Random

from ...core.settings import Share
from ..shared.word_noise import WordNoise
from ..shared.words import is_lettered


@dataclass(frozen=True)
class Typos(WordNoise):
    """A typing slip: a letter is dropped, doubled, swapped with the next, or struck one key off."""

    rate: Share = 0.1

    def damage(self, word: str, random: Random) -> str:
        if len(word) < 3 or not is_lettered(word):
            return word
        at = random.randrange(1, len(word))  # a first letter is seldom mistyped
        before, letter, after = word[:at], word[at], word[at + 1 :]
        slips = [before + after, before + 2 * letter + after]
        if after:
            slips.append(before + after[0] + letter + after[1:])
        for row in self.lists.keyboard:
            if len(row) > 1 and (key := row.find(letter.lower())) >= 0:
                neighbour = random.choice(row[max(key - 1, 0) : key] + row[key + 1 : key + 2])
                slips.append(before + (neighbour.upper() if letter.isupper() else neighbour) + after)
        return random.choice(slips)
