"""The words of a person's name, told apart from the titles, numerals and particles around them."""

import re
from collections.abc import Sequence

from ..data import name_spans
from .spelling import PRONOUNS, Gender, is_initials, key, word_set

GENDERED_TITLES: dict[Gender, frozenset[str]] = {
    "female": word_set(
        """mrs ms miss missus madam madame mme mlle mademoiselle dame lady queen princess duchess countess
        baroness empress aunt auntie sister mother mom mum mama mamma grandma granny frau senora signora"""
    ),
    "male": word_set(
        """mr mister monsieur sir lord king prince duke count baron viscount marquis emperor tsar czar sultan
        sheikh pope uncle brother father dad daddy papa grandpa herr senor signor squire master"""
    ),
}
# A lone name is a surname after these, and a first name after those.
SURNAME_TITLES = word_set(
    "mr mrs ms mister dr doctor prof professor president senator governor judge justice"
)
FIRST_NAME_TITLES = word_set("sir dame king queen prince princess pope saint st aunt auntie uncle")
# In a name that is already labelled, Don, Earl and Young are more often names than titles.
TITLES = name_spans.TITLES.union(
    *GENDERED_TITLES.values(), FIRST_NAME_TITLES, word_set("constable dear former misses the")
) - word_set("don earl young")
# Titles that people also bear as surnames, as Dr. King does.
_ALSO_SURNAMES = word_set("king pope bishop prince duke lord major little baron")
_TITLES_BEFORE_OF = TITLES | word_set("earl dean marquess")
_NEVER_NAMES = (
    PRONOUNS["female"]
    | PRONOUNS["male"]
    | name_spans.NOT_NAMES - {"ma"}
    | word_set("allah christ jr sr junior senior esq phd and or of it you we they")
)
_NUMERAL = re.compile(r"(?=..)X{0,2}(IX|IV|V?I{0,3})\.?")


def name_positions(words: Sequence[str]) -> list[int]:
    """Where the name's own words and initials are: `Dr. J. van Dam Jr.` gives those of `J.` and `Dam`."""
    keys = [key(word) for word in words]
    start = 0
    while start < len(keys) and (keys[start] in TITLES or keys[start] == "."):
        start += 1
    if "of" in keys[1:] and _TITLES_BEFORE_OF.issuperset(keys[: keys.index("of")]):
        start = keys.index("of") + 1  # the Earl of Derby is called Derby
    elif start == len(keys) and start > 1 and keys[-1] in _ALSO_SURNAMES and keys[-2] in SURNAME_TITLES:
        start -= 1
    stop = next((i for i in range(start + 1, len(keys)) if keys[i] in ("of", "the", ",")), len(keys))
    capitals = any(word[:1].isupper() for word in words[start:stop])
    return [i for i in range(start, stop) if _is_name_word(words[i], capitals)]


def _is_name_word(word: str, capitals: bool) -> bool:
    if not word[:1].isalpha() or key(word) in _NEVER_NAMES or _NUMERAL.fullmatch(word):
        return False
    if any(map(str.isdigit, word)):
        return False
    # Among capitals, a word without one is a particle, as `van` is and `al-Rashid` is not.
    return is_initials(word) or not capitals or word != word.lower()
