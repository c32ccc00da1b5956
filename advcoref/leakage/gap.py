"""Renamed GAP: both candidates get new names throughout their snippet, of the same gender."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from ..core.document import Document, Span
from ..core.edits import Edit
from ..data.formats.gap import GapExample
from ..text.languages.english import BEFORE_MONTHS, MONTHS, SURNAME_TITLES, TITLES, Gender
from ..text.spans import words_in
from .chains import PERSON
from .drawing import ContextConstraints, draw_people
from .options import NamePools, RenamingOptions, Replacement
from .orthography import key, vocabulary
from .people import Person, PersonMap
from .person_names import NameReader, PersonName
from .pools import NameSampler
from .training import common_words

# GAP writes `*` for a letter outside ASCII. A possessive is a token of its own, and `O'Hara` is one.
_TOKEN = re.compile(r"(?:[^\W\d_]|\*)+(?:['’](?![sS]\b)(?:[^\W\d_]|\*)+)*|['’][sS]\b|\d+|\S")


@dataclass(frozen=True)
class RenamedGap:
    examples: list[GapExample]
    replacements: list[Replacement]
    report: dict[str, Any]

    @property
    def items(self) -> list[GapExample]:
        return self.examples


class _Snippet:
    """Where one example's names change."""

    def __init__(self, example: GapExample, reader: NameReader):
        self.example, self._reader, self._lists = example, reader, reader.lists
        self.tokens = list(_TOKEN.finditer(example.text))
        self.words = [token[0] for token in self.tokens]
        self.candidates = [self._span(example.a_offset, example.a), self._span(example.b_offset, example.b)]
        answers = zip(self.candidates, (example.a_coref, example.b_coref), strict=True)
        people = [person for span, answer in answers if (person := self._person(span, answer))]
        self.person_map = PersonMap(people, reader.lists, lone_first_names=True)
        written = {word for person in people for name in person.names for word in name.words}
        self.changing = [at for at in range(len(self.words)) if self._changes(at, written)]
        self.constraints = ContextConstraints.of(self.words, self.changing)

    def _span(self, offset: int, text: str) -> Span:
        inside = words_in([token.span() for token in self.tokens], offset, offset + len(text))
        return Span(inside[0], inside[-1]) if inside else Span(0, -1)

    def _person(self, span: Span, is_answer: bool | None) -> Person | None:
        name = self._reader.read(self.words, *span)
        full = self._full_name(name.words if name else self.words[span.start : span.end + 1])
        names = list(filter(None, (full, name)))
        if not names:
            return None
        # GAP's candidates are meant to have the pronoun's gender. A wrong one that plainly hasn't stays so.
        gender: Gender = "female" if self.example.gender == "feminine" else "male"
        if not is_answer and names[0].title not in SURNAME_TITLES:
            gender = self._lists.evident_gender(names[0].keys[0]) or gender
        return Person(names, frozenset({gender}))

    def _full_name(self, candidate: Sequence[str]) -> PersonName | None:
        """`Ada King` elsewhere in the snippet, for a candidate who is only `Ada` or `King`."""
        for at, pair in enumerate(pairwise(self.words)) if len(candidate) == 1 else ():
            if candidate[0] in pair and self._lists.is_first_name(key(pair[0])):
                other = pair[pair[0] == candidate[0]]
                if self._could_be_a_name(other) and (name := self._reader.read(self.words, at, at + 1)):
                    return name
        return None

    def _could_be_a_name(self, word: str) -> bool:
        folded = key(word)
        is_plain = folded in self._reader.common_words and folded not in self._lists.census_first_names
        return word[0].isupper() and len(word) > 2 and not (is_plain or folded in TITLES or folded in MONTHS)

    def _changes(self, at: int, written: set[str]) -> bool:
        word = self.words[at]
        if self.tokens[at].start() == self.example.pronoun_offset:
            return False
        if not (word in written or word[0].isupper()) or not self.person_map.claims(self.words, at):
            return False
        if any(start <= at <= end for start, end in self.candidates):
            return True
        before, after = "".join(self.words[max(at - 1, 0) : at]), "".join(self.words[at + 1 : at + 2])
        is_date = before.isdecimal() or after.isdecimal() or before.lower() in BEFORE_MONTHS
        is_title = key(word) in TITLES and after.istitle()  # King George is no kin of Ada King
        return not (is_title or (key(word) in MONTHS and is_date))


class GapRenamer:
    """As `Renamer`, for GAP. Names change throughout a snippet, whatever `scope` says.

    Args:
        examples: rows of GAP, as `corpus.gap_examples(split)` gives them.
        train: the documents whose words no new name may be.
        options: `pool`, `geonames` and `gender_margin`, as for `advcoref no-leakage`.
    """

    def __init__(self, examples: Sequence[GapExample], train: Sequence[Document], **options: Any):
        # GAP's 4,000 candidates outnumber the Census's first names, so names are used again.
        settings = replace(RenamingOptions(**options), scope="all", reuse_names=True)
        self._pools = NamePools(train, vocabulary(example.text for example in examples), settings)
        snippets = [Document(example.id, (tuple(_TOKEN.findall(example.text)),)) for example in examples]
        reader = NameReader(self._pools.lists, common_words([*train, *snippets]))
        self._snippets = [_Snippet(example, reader) for example in examples]

    def rename(self, seed: int = 0) -> RenamedGap:
        """The `examples` under the names that `seed` draws, with the `replacements` and a `report`."""
        sampler = self._pools.sampler(seed)
        examples, replacements, names = [], [], []
        for snippet in self._snippets:
            words, changes = self._draw(snippet, sampler)
            examples.append(snippet.example.edited(Edit(c.start, c.end, c.replacement) for c in changes))
            replacements += changes
            names += [(snippet.words[a : b + 1], words[a : b + 1]) for a, b in snippet.candidates]
        counts = {"examples": len(examples), "replacements": len(replacements)}
        return RenamedGap(examples, replacements, self._pools.report(seed, names) | counts)

    def _draw(self, snippet: _Snippet, sampler: NameSampler) -> tuple[list[str], list[Replacement]]:
        sampler.next_text(vocabulary(snippet.words))
        drawn = draw_people(snippet.person_map, sampler, snippet.constraints, self._pools.taken)
        words, changes = list(snippet.words), []
        for at in snippet.changing:
            token = snippet.tokens[at]
            words[at] = snippet.person_map.rename(token[0], drawn)
            if words[at] != token[0]:
                changes.append(Replacement(snippet.example.id, *token.span(), PERSON, token[0], words[at]))
        return words, changes
