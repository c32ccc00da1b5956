"""What became of each gold anaphor, by its kind: a right link, a wrong one, or none."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..core.document import Document, Span
from ..text.categories import KINDS, find_kinds

Antecedents = Mapping[Span, Span]  # a document's predicted links, by anaphor
Linker = Callable[[Sequence[Document]], Sequence[Antecedents]]


class Outcomes(NamedTuple):
    right: int  # linked to an earlier mention of its own gold chain
    wrong: int  # linked to anything else
    missed: int  # not linked, or not found
    spurious: int  # links from a span that has no antecedent in the gold chains


def gold_antecedents(document: Document) -> dict[Span, tuple[Span, ...]]:
    """Each mention but a chain's first, with its whole chain."""
    return {mention: chain for chain in document.clusters for mention in sorted(chain)[1:]}


def count_outcomes(
    documents: Sequence[Document], predicted: Sequence[Antecedents], language: str
) -> dict[str, Outcomes]:
    counts = Counter[tuple[str, str]]()
    for document, links in zip(documents, predicted, strict=True):
        gold = gold_antecedents(document)
        for span, kind in find_kinds(document, {*gold, *links}, language).items():
            counts[kind, _outcome(links.get(span), gold.get(span))] += 1
    return {kind: Outcomes(*(counts[kind, outcome] for outcome in Outcomes._fields)) for kind in KINDS}


def _outcome(antecedent: Span | None, chain: Sequence[Span] | None) -> str:
    if chain is None:
        return "spurious"
    if antecedent is None:
        return "missed"
    return "right" if antecedent in chain else "wrong"
