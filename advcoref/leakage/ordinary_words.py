"""Tells a name that no label marks from an ordinary word that is spelt like it, as in `Will he return?`."""

from collections.abc import Callable, Container

from ..core.document import Document
from ..text.languages import english
from .orthography import key

_OPENERS = frozenset("\"“‘'([:.!?—–")


class OrdinaryWords:
    """`common_words` also occur without a capital. `is_name` knows the document's people's names."""

    def __init__(self, document: Document, common_words: Container[str], is_name: Callable[[str], bool]):
        self._words, self._common_words, self._is_name = document.words, common_words, is_name
        self._starts = {sentence.start for sentence in document.sentence_spans}

    def __contains__(self, at: int) -> bool:
        """Whether the capitalised word at `at` is likelier to be an ordinary word, or a thing's name."""
        word, (before, after) = key(self._words[at]), self._neighbours(at)
        if any(other[:1].isupper() and self._is_name(key(other)) for other in (before, after)):
            return False
        if before.istitle() and key(before) in english.SURNAME_TITLES:
            return False
        is_first = not before or before in _OPENERS
        if self.is_date(at) or (is_first and after in english.AFTER_OPENING_VERB):
            return True
        if word not in self._common_words and word not in english.NAMES_AND_WORDS:
            return False
        # Its capital shows a name only in the middle of a sentence, away from other capitals.
        follows_capital = before[:1].isupper() and at - 1 not in self._starts
        if follows_capital or after[:1].isupper() or self._words[at].isupper():
            return True
        if is_first:
            is_verb = after in english.IRREGULAR_PAST or after in ("says", "asks") or after.endswith("ed")
            return not (is_verb or after in english.POSSESSIVE_MARKS or after in ("was", "had", "has"))
        return before.lower() in (*english.DETERMINERS - {"that"}, "-") or after == "-"

    def is_date(self, at: int) -> bool:
        """Whether the word is a month: `in May` and `May 5`, but not `from May Stone`."""
        before, after = self._neighbours(at)
        if key(self._words[at]) not in english.MONTHS or (after[:1].isupper() and self._is_name(key(after))):
            return False
        return before.lower() in english.BEFORE_DATES or before[:1].isdigit() or after[:1].isdigit()

    def _neighbours(self, at: int) -> tuple[str, str]:
        """The words on each side, or "" at an end of the sentence."""
        is_last = at + 1 in self._starts or at + 1 == len(self._words)
        return "" if at in self._starts else self._words[at - 1], "" if is_last else self._words[at + 1]
