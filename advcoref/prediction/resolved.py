"""The resolved text: English third-person pronouns replaced by what they refer to."""

from collections.abc import Sequence

from ..core.document import Cluster, Document, Span
from ..core.errors import AdvcorefError
from ..text.languages.english import (
    CONTRACTIONS,
    DETERMINERS,
    GENDERED_PRONOUNS,
    POSSESSIVE_PRONOUNS,
    PRONOUNS,
    THIRD_PERSON,
)
from ..text.tags import find_tags, first_word, guess_tags

# Names that hold pronouns for other names would otherwise grow without end.
LONGEST_NAME, DEEPEST = 200, 20  # in characters, and in names within names
PERSONAL = GENDERED_PRONOUNS["female"] | GENDERED_PRONOUNS["male"]
AFTER_POSSESSOR = ("NN", "JJ", "CD", "VBG", "VBN", "RBS", "``")  # how the tag of the next word begins


def replace_pronouns(text: str, document: Document, offsets: Sequence[tuple[int, int]], language: str) -> str:
    """`offsets` has each word's characters in `text`, and the document has the clusters."""
    if language != "en":
        raise AdvcorefError(f"The resolved text is for English, and this model's language is {language}.")
    return _Rewriter(text, document, offsets).rewrite(range(len(offsets)), 0, len(text))


class _Rewriter:
    """Only third-person pronouns go: "I" would take its verb's agreement along, and a reflexive is clear."""

    def __init__(self, text: str, document: Document, offsets: Sequence[tuple[int, int]]):
        self.text, self.words, self.offsets = text, document.words, offsets
        self.forms = [word.lower().replace("’", "'") for word in document.words]
        self.openings = {span.start for span in document.mentions if span.end > span.start}
        self.firsts = {
            span.start + first_word(sentence)
            for span, sentence in zip(document.sentence_spans, document.sentences, strict=True)
        }
        self.capitalised = {
            word for n, word in enumerate(self.words) if word.istitle() and n not in self.firsts
        }
        for (start, end), sentence in zip(document.sentence_spans, document.sentences, strict=True):
            if not " ".join(sentence).isupper():  # among small letters, WHO, US and IT are names
                for word in (word for word in range(start, end + 1) if _is_acronym(self.words[word])):
                    self.forms[word] = self.words[word]
        clusters = [cluster for cluster in document.clusters if self._pronouns(cluster)]
        self.tags = find_tags(document, (span for cluster in clusters for span in cluster))
        for cluster in clusters:
            self._check_number(cluster)
        self.names = {  # by the index of the pronoun that each replaces
            word: name
            for cluster in clusters
            if (name := self._name_of(cluster))
            for word in self._pronouns(cluster)
            if not name.start <= word <= name.end
        }
        self.written: dict[Span, str] = {}
        self.unfinished: set[Span] = set()

    def rewrite(self, words: range, start: int, stop: int) -> str:
        """`text[start:stop]`, which holds `words`."""
        pieces = []
        for word in words:
            if new := self._replacement(word):
                pieces += [self.text[start : self.offsets[word][0]], new]
                start = self.offsets[word][1]
        return "".join([*pieces, self.text[start:stop]])

    def _pronouns(self, cluster: Cluster) -> list[int]:
        return [start for start, end in cluster if start == end and self.forms[start] in THIRD_PERSON]

    def _check_number(self, cluster: Cluster) -> None:
        """A word in -s that opens a sentence may be a name or a plural. Its pronouns and its verb tell."""
        is_plural = any(self.forms[word].startswith("the") for word in self._pronouns(cluster))
        for word in (start for start, end in cluster if start == end and start in self.firsts):
            if self.tags[word] == "NNS" and not is_plural:
                self.tags[word] = "NNP"
            elif self.tags[word] == "NNP" and is_plural:
                self.tags[word] = guess_tags(self.words[word : word + 2])[0]

    def _replacement(self, word: int) -> str | None:
        if (span := self.names.get(word)) and span not in self.unfinished and len(self.unfinished) < DEEPEST:
            name = self._write(span)
            if self._is_possessive(word) and not name.endswith(("'s", "’s")):
                name += "'" if name.endswith("s") and self.forms[word].startswith("their") else "'s"
            return name[0].upper() + name[1:] if self.words[word][0].isupper() else name
        if word - 1 in self.names and self.offsets[word - 1][1] == self.offsets[word][0]:
            return CONTRACTIONS.get(self.forms[word])
        return None

    def _is_possessive(self, word: int) -> bool:
        if self.forms[word] == "her":
            return word in self.openings or self.tags[word] == "PRP$"
        return self.forms[word] in POSSESSIVE_PRONOUNS

    def _name_of(self, cluster: Cluster) -> Span | None:
        """The first mention that is a proper name, or else the first that is neither a pronoun nor a verb."""
        is_person = any(self.forms[word] in PERSONAL for word in self._pronouns(cluster))
        spans = [self._without_possessive(span, is_person) for span in cluster if self._is_nominal(span)]
        return next(filter(self._is_proper, spans), spans[0] if spans else None)

    def _is_nominal(self, span: Span) -> bool:
        if span.start == span.end and self.tags[span.start].startswith("VB") and not self._is_proper(span):
            return False
        return any(
            form not in PRONOUNS and any(map(str.isalnum, form))
            for form in self.forms[span.start : span.end + 1]
        )

    def _is_proper(self, span: Span) -> bool:
        words = (word for word in range(span.start, span.end + 1) if self.forms[word] != "'s")
        return all(self.words[word][:1].isupper() and not self._is_common(word) for word in words)

    def _is_common(self, word: int) -> bool:
        """Whether a word has its capital only because it opens a sentence."""
        written = self.words[word]
        if word not in self.firsts or not written.istitle():
            return False
        return self.forms[word] in DETERMINERS or not (
            self.tags[word].startswith("NNP") or written in self.capitalised
        )

    def _without_possessive(self, span: Span, is_person: bool) -> Span:
        """In "McDonald's grew" the ending is part of the name, since nothing follows that it could own."""
        if span.start == span.end or self.forms[span.end] not in ("'s", "'"):
            return span
        owns = self.tags.get(span.end + 1, "").startswith(AFTER_POSSESSOR)
        is_name = self.forms[span.end] == "'s" and self._is_proper(span) and not (is_person or owns)
        return span if is_name else Span(span.start, span.end - 1)

    def _write(self, name: Span) -> str:
        """As it would stand in the middle of a line."""
        if name not in self.written:
            start, stop = self.offsets[name.start][0], self.offsets[name.end][1]
            self.unfinished.add(name)
            written = self.rewrite(range(name.start, name.end + 1), start, stop)
            self.unfinished.remove(name)
            written = " ".join((written if len(written) <= LONGEST_NAME else self.text[start:stop]).split())
            first, *rest = written.split()
            opener = self.names.get(name.start, name).start  # the word that it now begins with
            if self._is_common(opener) or (rest and first.istitle() and first.lower() in DETERMINERS):
                written = written[0].lower() + written[1:]
            self.written[name] = written
        return self.written[name]


def _is_acronym(word: str) -> bool:
    return len(word) > 1 and word.isupper() and word.isalpha()
