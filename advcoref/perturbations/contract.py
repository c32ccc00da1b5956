"""The contract of a perturbation: a change to a text that keeps its labels true."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import starmap
from random import Random
from typing import ClassVar, Self

from ..core.document import Document, Span
from ..core.edits import Edit, EditMap, apply_edits
from ..core.errors import AdvcorefError
from ..core.settings import Share
from ..data.formats.conllu_edits import with_edited_lines
from ..text.languages import Language, english, find_language

WordMap = Sequence[range]  # the new words that each old word became


@dataclass(frozen=True)
class Changed:
    """A document after a change, and where the words of its originals went."""

    document: Document
    word_maps: Mapping[int, WordMap]  # by the original's position in its corpus; several if they were joined
    edits: Sequence[Edit] = ()
    respell: Callable[[str], str] = field(default=str, compare=False)  # see Perturbation.respell

    @classmethod
    def edited(cls, number: int, original: Document, edits: Iterable[Edit] = ()) -> Self:
        """The document `original`, which has the position `number` in its corpus, after `edits`."""
        edit_map = EditMap(edits)
        document = apply_edits(original, edit_map.edits) if edit_map.edits else original
        return cls(document, {number: edit_map.images(len(original.words))}, edit_map.edits)

    def move(self, number: int, span: Span) -> Span:
        """Where a span of the original `number` now lies."""
        return Span(self.word_maps[number][span.start].start, self.word_maps[number][span.end].stop - 1)

    def whole(self, originals: Sequence[Document]) -> Document:
        """The document with all that its originals' CoNLL-U held, such as empty nodes and comments."""
        parts = [(originals[number], word_map) for number, word_map in self.word_maps.items()]
        if not parts or len(self.document.mentions) != sum(len(original.mentions) for original, _ in parts):
            return self.document  # those lines would lack its new mentions
        return with_edited_lines(self.document, parts, self.respell)

    def sources(self) -> dict[int, tuple[int, int]]:
        """For each word that was not inserted: its original's number, and its position there."""
        return {
            new: (number, old)
            for number, word_map in self.word_maps.items()
            for old, image in enumerate(word_map)
            for new in image
        }


@dataclass(frozen=True)
class Perturbation:
    """No change.

    A subclass says what to change in `edits`. Its fields are its settings.

    Attributes:
        family: its group on a scorecard, such as `noise`.
        language: the one language that it suits, or None if it suits any.
        text_language: that of the text at hand, if it is known.
    """

    family: ClassVar[str] = "other"
    language: ClassVar[str | None] = None
    text_language: ClassVar[str | None] = None

    def for_text_in(self, language: str | None) -> Self:
        """A copy whose `text_language` is `language`."""
        copied = copy(self)
        object.__setattr__(copied, "text_language", language)
        return copied

    @property
    def lists(self) -> Language:
        """The keyboard, fillers and other lists of `text_language`, or English's if that is unknown."""
        return find_language(self.text_language) if self.text_language else english.LANGUAGE

    def unsuited(self) -> str | None:
        """Why it cannot be right in `text_language`, in a sentence, or None if it can."""
        if self.language in (None, self.lists.code):
            return None
        return self.lists.left_out.get(self.family, f"Its rules and lists are for text in {self.language!r}.")

    def respell(self, word: str) -> str:
        """How it spells any word. This is for CoNLL-U's multiword tokens, since edits name only words."""
        return word

    def edits(self, document: Document, random: Random) -> Iterable[Edit]:
        """Say what to change in one document.

        Args:
            document: the text, with its labels.
            random: the only source of chance that may be used.

        Returns:
            Edits by word. They must not overlap or remove a mention.
        """
        return self._no_edits()

    def _no_edits(self) -> tuple[()]:
        """Only the base classes may change nothing. In a subclass that is a mistake."""
        if type(self) in (Perturbation, RatedPerturbation):
            return ()
        if type(self).apply is not Perturbation.apply:
            raise AdvcorefError(f"{type(self).__name__} changes whole corpora. Call apply(documents, seed).")
        method = "candidates" if isinstance(self, RatedPerturbation) else "edits"
        raise AdvcorefError(f"{type(self).__name__} changes nothing, since it does not define {method}().")

    def apply(self, documents: Sequence[Document], seed: int) -> list[Changed]:
        """Change a corpus. Override this to change something other than words, or to see all documents.

        Args:
            documents: the texts, with their labels.
            seed: the same seed must give the same result.

        Returns:
            The changed documents. Each original is in the `word_maps` of exactly one.
        """
        if type(self).apply is not Perturbation.apply and type(self).edits is Perturbation.edits:
            return list(starmap(Changed.edited, enumerate(documents)))  # for an override to start from
        changed = []
        for number, document in enumerate(documents):
            edits = self.edits(document, self.random(document, seed))
            changed.append(Changed.edited(number, document, effective(document, edits)))
        return changed

    def random(self, document: Document, seed: int) -> Random:
        """A generator for one document, so that its changes do not depend on the other documents."""
        return Random(f"{type(self).__name__} {seed} {document.doc_key}")


@dataclass(frozen=True)
class RatedPerturbation(Perturbation):
    """A perturbation that makes a share, `rate`, of the edits that it could. A higher rate only adds some."""

    rate: Share = 1.0

    def candidates(self, document: Document, random: Random) -> Iterable[Edit]:
        """Say what could be changed in one document.

        Args:
            document: the text, with its labels.
            random: the only source of chance that may be used.

        Returns:
            Every edit that could be made. They must not overlap or remove a mention.
        """
        return self._no_edits()

    def edits(self, document: Document, random: Random) -> Iterable[Edit]:
        return self.at_rate(document, self.candidates(document, random), random)

    def at_rate(self, document: Document, candidates: Iterable[Edit], random: Random) -> list[Edit]:
        groups = grouped(effective(document, candidates))
        return [edit for group in groups if random.random() < self.rate for edit in group]


def effective(document: Document, edits: Iterable[Edit]) -> list[Edit]:
    """The edits that change something."""
    return [edit for edit in edits if tuple(edit.new) != document.words[edit.start : edit.stop]]


def grouped(edits: Iterable[Edit]) -> list[tuple[Edit, ...]]:
    """The edits in groups, each of which is made whole or not at all."""
    groups: dict[Hashable, list[Edit]] = {}
    for edit in edits:
        groups.setdefault(object() if edit.group is None else edit.group, []).append(edit)
    return list(map(tuple, groups.values()))
