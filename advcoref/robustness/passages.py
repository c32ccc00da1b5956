"""The broken links that a scorecard shows, with the text around each before and after the change."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ..core.document import Clusters, Document, Span
from ..evaluation.drops import PerturbedTest
from ..perturbations.contract import Changed
from .links import Break, find_breaks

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


def make_passage(link: Break, before: Changed, after: Changed, context: int = CONTEXT) -> Passage:
    """`before` is the original itself, or some of its sentences."""
    number, sources = link.number, after.sources()
    old, new = before.document.words, after.document.words
    images = zip(before.word_maps[number], after.word_maps[number], strict=True)
    differing = [(a, b) for a, b in images if old[a.start : a.stop] != new[b.start : b.stop]]
    in_wrong = filter(None, map(sources.get, link.wrong or ()))
    shown = [link.right, link.anaphor, *(Span(at, at) for source, at in in_wrong if source == number)]

    def side(text: Changed, role: str, antecedent: Span | None, changed: set[int]) -> list[Phrase]:
        marked = {role: antecedent, "anaphor": text.move(number, link.anaphor)}
        roles = {at: name for name, span in marked.items() if span for at in range(span.start, span.end + 1)}
        spans = [*(text.move(number, span) for span in shown), *filter(None, [antecedent])]
        near = {at for start, end in spans for at in range(start - context, end + context + 1)}
        positions = sorted(near.intersection(range(len(text.document.words))))
        grouped = groupby(_words(text.document, positions, roles, changed), key=lambda entry: entry[0])
        return [(name, [word for _, word in phrase]) for name, phrase in grouped]

    inserted = set(range(len(new))) - sources.keys()
    return Passage(
        before.document.doc_key,
        side(before, "right", before.move(number, link.right), {at for run, _ in differing for at in run}),
        side(after, "wrong", link.wrong, inserted | {at for _, run in differing for at in run}),
        link.wrong is not None,
    )


def _words(
    document: Document, shown: Sequence[int], roles: Mapping[int, str], changed: set[int]
) -> Iterator[tuple[str, Word]]:
    for previous, at in zip([-1, *shown], [*shown, len(document.words)], strict=True):
        if at > previous + 1:
            yield "", Word("…")
        if at < len(document.words):
            yield roles.get(at, ""), Word(document.words[at], at in changed)


def clearest_example(
    test: PerturbedTest,
    before: Sequence[Clusters],
    after: Sequence[Clusters | None],
    shown: set[tuple[int, Span]],
) -> Passage | None:
    """A short broken link, whose anaphor is added to `shown`. None if no link broke.

    It prefers a link that is not shown yet, then one that was edited, then one that went to a wrong mention.
    `after` has None for a text on which the resolver failed.
    """
    originals = test.clean.texts

    def obscurity(entry: tuple[Break, Changed]) -> tuple[int, ...]:
        (number, anaphor, right, wrong), changed = entry
        is_untouched = all(
            originals[number].text(span) == changed.document.text(changed.move(number, span))
            for span in (anaphor, right)
        )
        went_elsewhere = wrong and wrong.start > changed.move(number, right).end
        return (number, anaphor) in shown, is_untouched, not went_elsewhere, entry[0].length

    breaks = (
        (link, changed)
        for changed, predicted in zip(test.changed, after, strict=True)
        if predicted is not None
        for number in changed.word_maps
        for link in find_breaks(number, originals[number], before[number], changed, predicted)
    )
    if not (clearest := min(breaks, key=obscurity, default=None)):
        return None
    link, changed = clearest
    shown.add((link.number, link.anaphor))
    return make_passage(link, Changed.edited(link.number, originals[link.number]), changed)
