from dataclasses import dataclass
from random import Random

from ...core.settings import Share
from ..shared.word_noise import WordNoise

# What a scanner takes a letter for depends on the script, and not on the language.
_LATIN = """m>rn rn>m d>cl cl>d w>vv h>b b>h fi>fl in>m l>1 i>l o>0 e>c c>e u>n n>u t>f g>q s>5
    I>l O>0 S>5 B>8 G>C D>O E>F"""
_CYRILLIC = "и>н н>и п>л л>п ш>щ щ>ш ы>ьі ь>ъ е>с с>е з>3 б>6 о>0 й>и О>0 З>3 В>8"
_GREEK = "ο>0 ν>υ υ>ν ι>1 α>σ σ>α ζ>ξ θ>8 Ο>0 Θ>Ο"
LOOK_ALIKES = dict(pair.split(">") for pair in f"{_LATIN} {_CYRILLIC} {_GREEK}".split())


@dataclass(frozen=True)
class Ocr(WordNoise):
    """A scanner's misreadings, such as rn for m."""

    rate: Share = 0.1

    def damage(self, word: str, random: Random) -> str:
        matches = [(at, old) for old in LOOK_ALIKES if (at := word.find(old)) >= 0]
        if len(word) < 3 or not matches:
            return word
        at, old = random.choice(matches)
        return word[:at] + LOOK_ALIKES[old] + word[at + len(old) :]
