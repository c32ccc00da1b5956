"""Mends what typesetting does to words: hyphens at the ends of lines, ligatures and page breaks."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from ..text.languages.english import word_set
from .rewriting import Replacement

LIGATURE = "[ﬀ-ﬆ]"
LINE_END = r"[ \t]*(?:\r\n?|\n)[ \t]*"
PAGE_END = r"\s{0,20}?(?:\n[ \t]*\d{1,4}\s{1,20}?)?\f\s*"  # with its number
DAMAGE = re.compile(
    rf"""
      (?P<ligature>{LIGATURE})
    | (?P<soft>\xad(?:{PAGE_END}|{LINE_END})?)
    | (?<=\w)(?P<hyphen>[-‐])(?:{PAGE_END}|{LINE_END})(?=\w)
    | (?<=[a-z,])(?=[\s\f]){PAGE_END}(?=[a-z])
    """,
    re.VERBOSE,
)
WORD = re.compile(r"\w+(?:[-‐]\w+)*")
LONGEST_WORD = 60
# Words that keep their hyphen before any other word, and after any other word.
FIRST_HALVES = word_set(
    """all best eighty fifty first five forty full half long ninety non old one self seventy sixty third
    thirty three twenty two vice well"""
)
SECOND_HALVES = word_set("based called class driven free known level looking old related scale term up year")
CONJUNCTIONS = word_set("and or to nor und oder og eller")  # as in "pre- and post-war"


def mend_layout(text: str) -> Iterator[Replacement]:
    """The replacements that give the words of `text` as they were before it was set in lines and pages."""
    spelling = Spelling(text)
    for damage in DAMAGE.finditer(text):
        start, end = damage.span()
        if damage["ligature"] or damage["soft"]:
            yield Replacement(start, end, without_ligatures(damage["ligature"] or ""))
        elif damage["hyphen"]:
            left = WORD.match(text[max(start - LONGEST_WORD, 0) : start][::-1])
            right = WORD.match(text, end, end + LONGEST_WORD)
            assert left and right
            joint = spelling.joint(left[0][::-1], right[0])
            yield Replacement(start + bool(joint), end, joint[1:])
        else:
            yield Replacement(start, end, " ")


def without_ligatures(text: str) -> str:
    return re.sub(LIGATURE, lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)


class Spelling:
    """Tells a broken word from a compound, by how the rest of a text spells them."""

    def __init__(self, text: str):
        self.text = text

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(WORD.findall(without_ligatures(self.text).lower().replace("‐", "-")))

    def has(self, word: str) -> bool:
        return without_ligatures(word).lower() in self.counts

    def joint(self, left: str, right: str) -> str:
        """What belongs between `left`, which ended a line with a hyphen, and `right`."""
        if self.has(f"{left}-{right}"):
            return "-"
        if self.has(left + right):
            return ""
        if right in CONJUNCTIONS and left.lower() not in ("thous", "in", "on", "un"):
            return "- "
        is_compound = (
            not (left + right).isalpha()
            or len(left) == 1
            or (right[0].isupper() and not (left.isupper() or left in ("Mc", "Mac")))
            or (left.lower() in FIRST_HALVES and len(right) > 3)
            or (right in SECOND_HALVES and len(left) > 3)
        )
        return "-" if is_compound else ""
