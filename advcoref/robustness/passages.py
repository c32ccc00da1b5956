"""The text around a broken link, before and after the change."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ..core.document import Document, Span
from ..perturbations.contract import Changed
from .links import Break

CONTEXT = 12  # words on each side of a mention


class Word(NamedTuple):
    text: str
    changed: bool = False


Phrase = tuple[str, list[Word]]  # a role ("anaphor", "right", "wrong" or ""), and the words that have it


class Passage(NamedTuple):
    doc_key: str
    before: list[Phrase]
    after: list[Phrase]
    still_linked: bool  # to something wrong; otherwise to nothing


def make_passage(found: Break, before: Changed, after: Changed, context: int = CONTEXT) -> Passage:
    """`before` is the original itself, or some of its sentences."""
    number, sources = found.number, after.sources()
    old, new = before.document.words, after.document.words
    images = zip(before.word_maps[number], after.word_maps[number], strict=True)
    differing = [(a, b) for a, b in images if old[a.start : a.stop] != new[b.start : b.stop]]
    in_wrong = [sources.get(at) for at in found.wrong or ()]
    shown = [
        found.right,
        found.anaphor,
        *(Span(at, at) for source, at in filter(None, in_wrong) if source == number),
    ]

    def side(text: Changed, role: str, antecedent: Span | None, changed: set[int]) -> list[Phrase]:
        marked = {role: antecedent, "anaphor": text.move(number, found.anaphor)}
        roles = {at: name for name, span in marked.items() if span for at in range(span.start, span.end + 1)}
        spans = [*(text.move(number, span) for span in shown), *filter(None, [antecedent])]
        near = {at for start, end in spans for at in range(start - context, end + context + 1)}
        positions = sorted(near.intersection(range(len(text.document.words))))
        grouped = groupby(_words(text.document, positions, roles, changed), key=lambda entry: entry[0])
        return [(name, [word for _, word in phrase]) for name, phrase in grouped]

    inserted = set(range(len(new))) - sources.keys()
    return Passage(
        before.document.doc_key,
        side(before, "right", before.move(number, found.right), {at for run, _ in differing for at in run}),
        side(after, "wrong", found.wrong, inserted | {at for _, run in differing for at in run}),
        found.wrong is not None,
    )


def _words(
    document: Document, shown: Sequence[int], roles: Mapping[int, str], changed: set[int]
) -> Iterator[tuple[str, Word]]:
    for previous, at in zip([-1, *shown], [*shown, len(document.words)], strict=True):
        if at > previous + 1:
            yield "", Word("…")
        if at < len(document.words):
            yield roles.get(at, ""), Word(document.words[at], at in changed)
