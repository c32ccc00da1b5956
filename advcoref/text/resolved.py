"""The resolved text: English third-person pronouns replaced by what they refer to."""

from collections.abc import Sequence

from ..document import Cluster, Document, Span
from ..errors import AdvcorefError
from .english import AFTER_OBJECT, CONTRACTIONS, DETERMINERS, POSSESSIVE_PRONOUNS, PRONOUNS, THIRD_PERSON

LONGEST_NAME = 200  # characters; names that hold pronouns for other names would otherwise grow without end


def replace_pronouns(text: str, document: Document, offsets: Sequence[tuple[int, int]], language: str) -> str:
    if language != "en":
        raise AdvcorefError(f"The resolved text is for English, and this model's language is {language}.")
    return _Rewriter(text, document, offsets).rewrite(range(len(offsets)), 0, len(text))


class _Rewriter:
    def __init__(self, text: str, document: Document, offsets: Sequence[tuple[int, int]]):
        self.text, self.words, self.offsets = text, document.words, offsets
        self.forms = [word.lower().replace("’", "'") for word in document.words]
        self.openings = {span.start for span in document.mentions if span.end > span.start}
        self.names: dict[int, str] = {}  # by the index of the pronoun that each replaces
        named = [(name, cluster) for cluster in document.clusters if (name := self._name_of(cluster))]
        for name, cluster in sorted(named):  # in text order, so "her son" can become "Ann's son"
            spelt = self._write(name)
            outside = (
                start for start, end in cluster if start == end and not name.start <= start <= name.end
            )
            self.names.update((word, spelt) for word in outside if self._is_replaced(word))

    def rewrite(self, words: range, start: int, stop: int) -> str:
        """`text[start:stop]`, which holds `words`."""
        pieces = []
        for word in words:
            if new := self._replacement(word):
                pieces += [self.text[start : self.offsets[word][0]], new]
                start = self.offsets[word][1]
        return "".join([*pieces, self.text[start:stop]])

    def _replacement(self, word: int) -> str | None:
        if name := self.names.get(word):
            if self._is_possessive(word):
                name += "'" if name.endswith("s") and self.forms[word].startswith("their") else "'s"
            return name[0].upper() + name[1:] if self.words[word][0].isupper() else name
        if word - 1 in self.names and self.offsets[word - 1][1] == self.offsets[word][0]:
            return CONTRACTIONS.get(self.forms[word])
        return None

    def _is_replaced(self, word: int) -> bool:
        return self.forms[word] in THIRD_PERSON and self.words[word] != "IT"

    def _is_possessive(self, word: int) -> bool:
        if self.forms[word] != "her":
            return self.forms[word] in POSSESSIVE_PRONOUNS
        following = self.forms[word + 1] if word + 1 < len(self.forms) else ""
        return word in self.openings or (following[:1].isalnum() and following not in AFTER_OBJECT)

    def _name_of(self, cluster: Cluster) -> Span | None:
        """The first mention that is all capitalised words, or else the first that is no pronoun."""
        spans = [
            Span(start, end - (end > start and self.forms[end] in ("'s", "'")))
            for start, end in cluster
            if any(
                form not in PRONOUNS and any(map(str.isalnum, form)) for form in self.forms[start : end + 1]
            )
        ]
        proper = (
            span for span in spans if all(w[:1].isupper() for w in self.words[span.start : span.end + 1])
        )
        return next(proper, spans[0] if spans else None)

    def _write(self, name: Span) -> str:
        """As it would stand in the middle of a line."""
        start, stop = self.offsets[name.start][0], self.offsets[name.end][1]
        spelt = self.rewrite(range(name.start, name.end + 1), start, stop)
        if len(spelt) > LONGEST_NAME:
            spelt = self.text[start:stop]
        first, *rest = spelt.split()
        if rest and first.lower() in DETERMINERS:
            first = first.lower()
        return " ".join([first, *rest])
