from dataclasses import dataclass
from random import Random

from ...core.settings import Share
from ...leakage.orthography import written_like
from ...leakage.pools import PoolSplit
from ..shared.word_lists import misspellings
from ..shared.word_noise import WordNoise


@dataclass(frozen=True)
class Misspellings(WordNoise):
    """Spelling mistakes that people have really made."""

    language = "en"
    rate: Share = 0.2
    part: PoolSplit = "evaluation"

    def damage(self, word: str, random: Random) -> str:
        forms = misspellings(self.part).get(word.lower())
        return written_like(word, random.choice(forms)) if forms else word
