"""What to call an entity: which of its mentions names it best, and the short form of that mention."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Literal, NamedTuple, get_args

from ..core.document import Cluster, Document, Span
from ..text.categories import find_kinds, fold
from ..text.languages import english, find_language
from ..text.tags import first_word

LONGEST_PHRASE = 6  # words. A longer one loses its prepositional phrases
MOST_NAMES = 20  # of one cluster's different names, only the most frequent are compared
OPENING_BRACKETS, CLOSING_BRACKETS = ("(", "[", "{", "-lrb-", "-lsb-"), (")", "]", "}", "-rrb-", "-rsb-")
BREAKS = frozenset((";", ":", "--", "—", "–", "!", "?"))
AFTER_HEAD = english.PREPOSITIONS | english.COORDINATORS | {"of"}
FUNCTION_WORDS = english.DETERMINERS | {"'s", "all", "both"}

Kind = Literal["name", "noun", "pronoun"]


class Name(NamedTuple):
    """A mention without its appositives, relative clauses, brackets and possessive ending."""

    mention: Span
    words: tuple[int, ...]  # indices in the document
    head: int
    kind: Kind
    key: frozenset[str]  # its content words, in lower case
    is_person: bool  # its cluster has "he" or "she"
    is_plural: bool  # its cluster has "they" or "we"
    known_as: str | None = None  # the user's name for its entity, if it is one of that entity's aliases


class EntitySummary(NamedTuple):
    name: str
    mentions: int
    names: int
    nouns: int
    pronouns: int


def spell(words: Mapping[int, str], offsets: Sequence[tuple[int, int]]) -> str:
    """Join words, given by index, with one space wherever their text has any space before them."""
    spaced = (" " * (offsets[word - 1][1] < offsets[word][0]) + written for word, written in words.items())
    return "".join(spaced).lstrip()


class Namer:
    """Finds names by rule, from the words alone, so that a prediction needs no tagger."""

    def __init__(self, document: Document, language: str, known: Mapping[Span, str] | None = None):
        """`known` has the user's name for each mention that is an alias."""
        self.words, self.forms, self.known = document.words, list(map(fold, document.words)), known or {}
        self.pronouns = find_language(language).pronouns
        self.firsts = set()  # the words that open a sentence
        for (start, end), sentence in zip(document.sentence_spans, document.sentences, strict=True):
            self.firsts.add(start + first_word(sentence))
            if not " ".join(sentence).isupper():  # among small letters, WHO, US and IT are names
                for word in range(start, end + 1):
                    if len(written := self.words[word]) > 1 and written.isupper() and written.isalpha():
                        self.forms[word] = written
        self.inside_sentences = {word for n, word in enumerate(self.words) if n not in self.firsts}

    def names(self, cluster: Cluster) -> list[Name]:
        """The short form of each mention."""
        classes = {self.pronoun_class(span) for span in cluster}
        is_person, is_plural = bool(classes & {"male", "female"}), bool(classes & {"they", "we"})
        return [self.name(span, is_person, is_plural) for span in cluster]

    def best(self, names: Sequence[Name]) -> Name:
        """A known name, else the proper name that most others are part of, else the first phrase."""
        counts = Counter(name.key for name in names if name.kind == "name").most_common(MOST_NAMES)
        support = {key: sum(count for other, count in counts if other <= key) for key, _ in counts}

        def rank(name: Name) -> tuple[int, ...]:
            if name.known_as:
                return (-1,)
            if name.kind == "name":
                return 0, len(name.words) > LONGEST_PHRASE, -support.get(name.key, 0), len(name.words)
            may_be_verb = len(name.words) == 1 and self.words[name.head].islower()
            return 1, name.kind == "pronoun", may_be_verb and not self.forms[name.head].endswith("s")

        return min(names, key=rank)

    def nearest_phrases(self, names: Sequence[Name]) -> list[Name]:
        """For each mention, the last name or noun phrase up to it. Before the first, the best name."""
        nearest, phrases = self.best(names), []
        for name in names:
            nearest = nearest if name.kind == "pronoun" else name
            phrases.append(nearest)
        return phrases

    def is_third_person(self, span: Span) -> bool:
        """Whether it is "he", "she", "it", "they" or a form of those, but no reflexive."""
        return span.start == span.end and self.forms[span.start] in english.THIRD_PERSON

    def pronoun_class(self, span: Span) -> str | None:
        """`male`, `female`, `it`, `they`, `i`, `we` or `you`, for an English personal pronoun."""
        if span.start != span.end:
            return None
        form = self.forms[span.start]
        return english.PRONOUN_GENDERS.get(form) or english.PRONOUN_CLASSES.get(form)

    def name(self, span: Span, is_person: bool = False, is_plural: bool = False) -> Name:
        words = self._trimmed(list(self._outside_brackets(span))) or [span.start]
        core = self._trimmed(words[: self._core_length(words, is_plural)]) or words
        rest = self._trimmed(words[len(core) :])
        if is_person and rest and all(map(self._has_capital, rest)) and not self._has_capital(core[-1]):
            core = rest  # "my manager, Dave"
        if len(core) > LONGEST_PHRASE:
            core = self.without_prepositions(core)
        head = self._head(core)
        # A lone word that opens a sentence is taken for a name, unless it may be a plural or a gerund.
        is_lone = len(core) == 1 and not (is_plural or self.forms[head].endswith(("s", "ing")))
        is_name = self.is_proper(head, in_doubt=is_person or is_lone)
        if is_person and is_name and self.forms[head] not in english.TITLES:
            core = self._personal_name(core, head)
        if self.words[core[-1] + 1 : core[-1] + 2] == (".",) and _is_abbreviation(self.forms[core[-1]]):
            core.append(core[-1] + 1)
        key = frozenset(self.forms[word].lower() for word in core if self._is_content(word))
        kind: Kind = "name" if is_name else "noun"
        if not key or self.forms[core[0]] in english.QUANTIFIERS:
            kind = "pronoun"
        if known_as := self.known.get(span):
            kind, key = "name", frozenset(known_as.lower().split())
        return Name(span, tuple(core), head, kind, key, is_person, is_plural, known_as)

    def is_proper(self, word: int, in_doubt: bool) -> bool:
        """Whether a word has a capital for another reason than that it opens a sentence."""
        written = self.words[word]
        if word not in self.firsts or not written.istitle():
            return self._has_capital(word)
        return written in self.inside_sentences or (in_doubt and written.lower() not in self.inside_sentences)

    def without_prepositions(self, words: Sequence[int]) -> list[int]:
        """Up to the first preposition but "of". One between capitals, as in "Fund for Nature", stays."""
        for at in range(1, len(words) - 1):
            before, word, after = words[at - 1 : at + 2]
            is_inside_name = self.forms[word] == "for" and all(map(self._has_capital, (before, after)))
            is_hyphenated = "-" in (self.forms[before], self.forms[after])
            if self.words[word] in english.PREPOSITIONS and not (is_inside_name or is_hyphenated):
                return self._trimmed(words[:at]) or list(words)
        return list(words)

    def _outside_brackets(self, span: Span) -> Iterator[int]:
        depth = 0
        for word in range(span.start, span.end + 1):
            form = self.forms[word].lower()
            step = (form in OPENING_BRACKETS) - (form in CLOSING_BRACKETS)
            if not (depth or step):
                yield word
            depth = max(depth + step, 0)

    def _trimmed(self, words: Sequence[int]) -> list[int]:
        """Without punctuation at either end, and without a possessive ending."""
        is_word = [any(map(str.isalnum, self.words[word])) and self.forms[word] != "'s" for word in words]
        kept = list(compress(range(len(words)), is_word))
        return list(words[kept[0] : kept[-1] + 1]) if kept else []

    def _core_length(self, words: Sequence[int], is_plural: bool) -> int:
        """How many words come before the first appositive or relative clause."""
        forms = [self.forms[word] for word in words]
        clauses = (
            at
            for at, form in enumerate(forms[1:], 1)
            if form in BREAKS
            or self.words[words[at]] in english.RELATIVES
            or (form in english.SUBJECTS and forms[at - 1] not in (*english.COORDINATORS, "of", ","))
        )
        length = next(clauses, len(forms))
        commas = [at for at in range(1, length - 1) if forms[at] == ","]
        if commas and is_plural and english.COORDINATORS.intersection(forms[commas[-1] : length]):
            return length  # a list: "Ann, Bob and Cy"
        for at in commas:
            before, after = words[at - 1], words[at + 1]
            opens_phrase = not self.words[after].islower() or any(
                form in english.AFTER_OBJECT or form == "including" for form in forms[at + 1 : at + 3]
            )
            if (opens_phrase or self._has_capital(before)) and forms[at + 1] not in english.NAME_SUFFIXES:
                return at  # any other comma stands between adjectives
        return length

    def _head(self, words: Sequence[int]) -> int:
        """The last word before any preposition or conjunction."""
        for at, word in enumerate(words[1:], 1):
            if self.words[word] in AFTER_HEAD and self.forms[words[at - 1]] != "-":
                return words[at - 1]
        return words[-1]

    def _personal_name(self, words: list[int], head: int) -> list[int]:
        """Take "Ann Lee" from "the young surgeon Ann Lee of Leeds". "Joan of Arc" stays whole."""
        stop = words.index(head) + 1
        start = stop - 1
        while start and (
            not self.words[words[start - 1]].islower() or self.forms[words[start - 1]] in english.PARTICLES
        ):
            start -= 1
        if start and not self._is_content(words[start - 1]):
            return words  # "the Duke of York"
        following = [self.forms[word] for word in words[stop : stop + 1]]
        goes_on = following in (["and"], ["&"]) or (following == ["of"] and stop - start == 1)
        return words[start : None if goes_on else stop]

    def _has_capital(self, word: int) -> bool:
        return any(map(str.isupper, self.words[word][:2]))

    def _is_content(self, word: int) -> bool:
        form = self.forms[word]
        is_function_word = form in self.pronouns or form in FUNCTION_WORDS
        return any(map(str.isalnum, form)) and not is_function_word


def summarise_entities(
    document: Document, offsets: Sequence[tuple[int, int]], namer: Namer, language: str, start: int
) -> list[EntitySummary]:
    """Each cluster's name, and counts of its mentions from word `start` on. One with none is left out."""
    kinds, summaries = find_kinds(document, document.mentions, language), []
    for cluster in document.clusters:
        if counts := Counter(kinds[span] for span in cluster if span.start >= start):
            best = namer.best(namer.names(cluster))
            name = best.known_as or spell({word: document.words[word] for word in best.words}, offsets)
            summaries.append(EntitySummary(name, counts.total(), *(counts[kind] for kind in get_args(Kind))))
    return summaries


def _is_abbreviation(form: str) -> bool:
    """Whether a full stop after it is its own, as after "Jr" and "U.S"."""
    return f"{form}." in english.NAME_SUFFIXES or bool(re.fullmatch(r"(\w\.)+\w", form) and form[0].isalpha())
