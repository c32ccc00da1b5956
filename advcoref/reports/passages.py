"""Links that were right until the names changed, with the text before and after: the paper's Table 1."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from ..document import Document, Span
from ..leakage import Renamed
from ..text.english import CLITICS
from .mistakes import Antecedents, gold_antecedents

CONTEXT = 12  # words on each side of a mention


class Word(NamedTuple):
    text: str
    renamed: bool = False

    @property
    def spaced(self) -> bool:
        return self.text.lower() not in (*",.;:!?)", *CLITICS)


Phrase = tuple[str, list[Word]]  # a role ("anaphor", "right", "wrong" or ""), and the words that have it


@dataclass(frozen=True)
class Passage:
    doc_key: str
    before: list[Phrase]
    after: list[Phrase]
    still_linked: bool  # to something wrong; otherwise to nothing


@dataclass(frozen=True)
class Breakage:
    """Of the anaphors in renamed chains."""

    anaphors: int
    broken: int
    mended: int
    passages: list[Passage]


class _Break(NamedTuple):
    number: int  # of its document
    anaphor: Span
    right: Span
    wrong: Span | None


def find_breakage(
    documents: Sequence[Document],
    renamed: Renamed,
    before: Sequence[Antecedents],
    after: Sequence[Antecedents],
    most: int,
) -> Breakage:
    breaks, anaphors, mended = [], 0, 0
    for number, (document, chains) in enumerate(zip(documents, renamed.chains, strict=True)):
        changed = {document.clusters[index] for index in chains}
        for anaphor, chain in gold_antecedents(document).items():
            if chain in changed:
                old, new = before[number].get(anaphor), after[number].get(anaphor)
                anaphors, mended = anaphors + 1, mended + (old not in chain and new in chain)
                if old and old in chain and new not in chain:
                    breaks.append(_Break(number, anaphor, old, new))
    shown = [
        _passage(one, documents[one.number], renamed.documents[one.number])
        for one in _clearest(breaks)[:most]
    ]
    return Breakage(anaphors, len(breaks), mended, shown)


def _clearest(breaks: Sequence[_Break]) -> list[_Break]:
    """Short ones first, and one from every document before any has a second."""

    def length(one: _Break) -> int:
        return one.anaphor.end - min(one.right, one.wrong or one.right).start

    by_document = groupby(sorted(breaks, key=lambda one: (one.number, length(one))), lambda one: one.number)
    ranked = [(rank, length(one), one) for _, own in by_document for rank, one in enumerate(own)]
    return [one for *_, one in sorted(ranked, key=lambda entry: entry[:2])]


def _passage(found: _Break, original: Document, renamed: Document) -> Passage:
    spans = [span for span in (found.right, found.wrong, found.anaphor) if span]
    near = {at for start, end in spans for at in range(start - CONTEXT, end + CONTEXT + 1)}
    shown = sorted(near.intersection(range(len(original.words))))
    changed = {at for at in shown if original.words[at] != renamed.words[at]}

    def side(document: Document, role: str, antecedent: Span | None) -> list[Phrase]:
        marked = {role: antecedent, "anaphor": found.anaphor}
        roles = {at: name for name, span in marked.items() if span for at in range(span.start, span.end + 1)}
        grouped = groupby(_words(document, shown, roles, changed), key=lambda entry: entry[0])
        return [(name, [word for _, word in own]) for name, own in grouped]

    before, after = side(original, "right", found.right), side(renamed, "wrong", found.wrong)
    return Passage(original.doc_key, before, after, found.wrong is not None)


def _words(
    document: Document, shown: Sequence[int], roles: Mapping[int, str], changed: set[int]
) -> Iterator[tuple[str, Word]]:
    for previous, at in zip([-1, *shown], [*shown, len(document.words)], strict=True):
        if at > previous + 1:
            yield "", Word("…")
        if at < len(document.words):
            yield roles.get(at, ""), Word(document.words[at], at in changed)
