"""Which mentions the resolved text replaces, and by which names."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..core.document import Document, Span
from ..core.errors import AdvcorefError
from ..text.languages import english
from ..text.languages.lists import kind_of
from ..text.tags import find_tags
from .confidence import Confidence
from .inputs import LocatedText
from .names import Name, Namer, spell
from .speakers import find_participants, find_quotations
from .verbatim import find_verbatim

MIN_PROBABILITY = 0.93  # on dev, lower values left under 95% of replacements right in novels
LONGEST_NAME = 10  # words. A longer phrase is a description, and is never pasted
DEFINING = frozenset('("“')
# A new voice begins at "Agent:" in a transcript, and where an email's ">" begins or ends.
VOICE = re.compile(r"^(?:(?P<mark>>+|[A-Z][\w .]{0,30}:)|(?=\S))", re.MULTILINE)


@dataclass(frozen=True)
class Options:
    """`Prediction.resolved` describes them."""

    min_probability: float = MIN_PROBABILITY
    noun_phrases: bool = False
    first_person: bool = False
    brackets: bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.min_probability, int | float) and 0 <= self.min_probability <= 1):
            raise AdvcorefError(f"min_probability must lie between 0 and 1, not {self.min_probability!r}.")


class Choice(NamedTuple):
    name: Name | str  # a mention's name, or a speaker's
    probability: float


@dataclass(frozen=True)
class Reading:
    """What a model made of a text, its context included."""

    located: LocatedText
    document: Document  # with the predicted clusters
    confidences: Mapping[Span, Confidence]
    language: str
    known: Mapping[Span, str] = field(default_factory=dict)  # the user's name for each alias


class Chooser:
    """Chooses for one text. `text` and `offsets` are those of its prose."""

    def __init__(self, reading: Reading):
        if (language := reading.language) != "en":
            raise AdvcorefError(f"The resolved text is for English, and this model's language is {language}.")
        self.located, self.document, self.confidences = reading.located, reading.document, reading.confidences
        self.text, self.offsets = self.located.prose.text, self.located.prose.offsets
        self.namer = Namer(self.document, language, reading.known)
        self.clusters = list(map(self.namer.names, self.document.clusters))
        self.verbatim = find_verbatim(self.text, self.offsets)
        self.tags: dict[int, str] = {}  # of the sentences that any choice so far has needed

    def choose(self, options: Options) -> dict[Span, Choice]:
        """The name for each mention that is to be replaced."""
        candidates = [
            (mention, name, probability)
            for names in self.clusters
            for mention, name, probability in self._candidates(names, options)
            if probability >= options.min_probability and self._is_prose(mention.mention)
        ]
        speakers = find_participants(self.document) if options.first_person else {}
        known = {
            name.mention: known_as
            for names in self.clusters
            if speakers and self.namer.known and (known_as := self.namer.best(names).known_as)
            for name in names
        }
        chosen = {
            span: Choice(known.get(span, str(speaker)), 1.0)
            for word, speaker in speakers.items()
            if self._is_prose(span := Span(word, word))
        }
        needed = [*chosen, *(side.mention for mention, name, _ in candidates for side in (mention, name))]
        self.tags |= find_tags(self.document, (span for span in needed if not self.tags.keys() >= {*span}))
        for mention, name, probability in candidates:
            if mention.mention not in chosen and self._fits(mention, name):
                chosen[mention.mention] = Choice(name, probability)
        return chosen

    def _candidates(self, names: Sequence[Name], options: Options) -> Iterator[tuple[Name, Name, float]]:
        """Each mention with the names that it might take, in order of preference, and their probabilities."""
        best = self.namer.best(names)
        for mention, phrase in zip(names, self.namer.nearest_phrases(names), strict=True):
            confidence = self.confidences.get(mention.mention, Confidence())
            if self.namer.is_third_person(mention.mention):
                both = [(mention, phrase, confidence.phrase), (mention, best, confidence.entity)]
                yield from reversed(both) if best.kind == "name" != phrase.kind else both
            elif mention.known_as:
                if options.noun_phrases and self._is_bare_alias(mention):
                    yield mention, mention, 1.0
            elif self._is_also_wanted(mention, best, options):
                yield mention, best, confidence.entity

    def _is_also_wanted(self, mention: Name, best: Name, options: Options) -> bool:
        if self.namer.pronoun_class(mention.mention) in ("i", "we", "you"):
            return options.first_person
        return options.noun_phrases and best.kind == "name" and self._is_description(mention)

    def _is_bare_alias(self, mention: Name) -> bool:
        """Whether it is like "Dr. Lee" or "the Supplier", and is not being defined in brackets or quotes."""
        start, end = mention.mention
        written = spell({word: self.document.words[word] for word in mention.words}, self.offsets)
        is_defined = not DEFINING.isdisjoint(self.document.words[max(start - 1, 0) : end + 1])
        is_other = str(mention.known_as).lower() not in written.lower()
        return is_other and not is_defined and self._stands_alone(mention)

    def _is_description(self, mention: Name) -> bool:
        """Whether it is like "the surgeon", and says nothing that the name would lose."""
        determiner = kind_of(self.namer.forms[mention.mention.start], english.LANGUAGE.determiners)
        is_definite = determiner in ("definite", "demonstrative")
        return mention.kind == "noun" and is_definite and self._stands_alone(mention)

    def _stands_alone(self, mention: Name) -> bool:
        (start, end), forms = mention.mention, self.namer.forms
        is_whole = len(mention.words) + (forms[end] in ("'s", "'")) == end - start + 1
        before, after = forms[start - 1] if start else "", forms[end + 1 : end + 2]
        # In "Ann is the surgeon" and "Ann, the surgeon, left", the phrase tells who she is.
        is_predicate = before in english.BEFORE_PREDICATES
        is_apposed = (before in (",", "(") and after in ([","], [")"], ["."])) or self._precedes_name(end)
        return is_whole and not (is_predicate or is_apposed)

    def _precedes_name(self, word: int) -> bool:
        following = [text for text in self.document.words[word + 1 : word + 3] if text != ","]
        return bool(following) and following[0].istitle() and following[0] != "I"

    def _is_prose(self, span: Span) -> bool:
        """False in code, across markup, in a compound such as "he-man" and in a filler: "you know"."""
        first, last = self.located.offsets[span.start], self.located.offsets[span.end]
        if self.located.prose.is_locked(first[0], last[1]):
            return False
        start, end = self.offsets[span.start][0], self.offsets[span.end][1]
        around = f"{self.text[max(start - 2, 0) : start]} {self.text[end : end + 2]}"
        is_filler = " ".join(self.namer.forms[span.start : span.start + 3]) in english.FILLER_CLAUSES
        in_code = any(word in self.verbatim for word in range(span.start, span.end + 1))
        return not (in_code or is_filler or re.search(r"\w- | -\w", around))

    def _fits(self, mention: Name, name: Name) -> bool:
        """Whether `name` can be pasted in the place of `mention`."""
        first, last, forms = name.words[0], name.words[-1], self.namer.forms
        if name.known_as:
            return name == mention or not first <= mention.mention.start <= last
        if name.kind == "pronoun" or len(name.words) > LONGEST_NAME:
            return False
        if first <= mention.mention.end and mention.mention.start <= last:
            return False
        may_be_verb = first == last and (name.kind == "noun" or first in self.namer.firsts)
        if may_be_verb and not name.is_person and self.tags[first].startswith("VB"):
            return False  # some corpora link "it" to a verb
        stretches = {self.verbatim[word] for word in name.words if word in self.verbatim}
        if any(len(words) > LONGEST_NAME for words in stretches):  # it lies in a block of code
            return False
        # "My wife" is someone else in another speaker's mouth.
        is_personal = any(forms[word] in english.SPEECH_PRONOUNS for word in name.words)
        return not is_personal or self._voices[first] == self._voices[mention.mention.start]

    @cached_property
    def _voices(self) -> list[object]:
        """For each word, a value that is the same wherever "I" is the same person."""
        starts, marks = [0], [""]
        for line in VOICE.finditer(self.located.text):
            if line["mark"] or marks[-1].startswith(">"):
                starts.append(line.start())
                marks.append(line["mark"] or "")
        offsets = self.located.offsets
        speakers = self.document.speakers or [marks[bisect_right(starts, at) - 1] for at, _ in offsets]
        return list(zip(speakers, find_quotations(self.document), strict=True))
