"""A model's links: what became of each anaphor, and passages in which new names broke a right one."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from ..core.document import Clusters, Document, Span, sort_clusters
from ..leakage import Renamed
from ..perturbations.contract import Changed
from ..robustness.links import Break, find_breaks, right_links
from ..robustness.passages import Passage, make_passage
from ..text.categories import KINDS, find_kinds

Antecedents = Mapping[Span, Span]  # a document's predicted links, by anaphor
Linker = Callable[[Sequence[Document]], Sequence[Antecedents]]


@dataclass(frozen=True)
class Breakage:
    """How many anaphors lie in renamed chains, and how many of them lost or gained a right link."""

    anaphors: int
    broken: int
    mended: int
    passages: list[Passage]


def find_breakage(
    documents: Sequence[Document],
    renamed: Renamed,
    before: Sequence[Antecedents],
    after: Sequence[Antecedents],
    most: int,
) -> Breakage:
    changed = [
        replace(Changed.edited(number, document), document=renamed.documents[number])
        for number, document in enumerate(documents)
    ]
    breaks, anaphors, mended = list[Break](), 0, 0
    for number, (document, indices) in enumerate(zip(documents, renamed.chains, strict=True)):
        chains = tuple(document.clusters[index] for index in indices)
        old, new = _as_clusters(before[number]), _as_clusters(after[number])
        breaks += find_breaks(number, replace(document, clusters=chains), old, changed[number], new)
        anaphors += sum(len(chain) - 1 for chain in chains)
        mended += len(right_links(chains, new).keys() - right_links(chains, old))
    passages = [
        make_passage(link, Changed.edited(link.number, documents[link.number]), changed[link.number])
        for link in _clearest(breaks)[:most]
    ]
    return Breakage(anaphors, len(breaks), mended, passages)


def _as_clusters(antecedents: Antecedents) -> Clusters:
    chains: dict[Span, list[Span]] = {}
    for anaphor, antecedent in sorted(antecedents.items()):
        chains[anaphor] = chains.setdefault(antecedent, [antecedent])
        chains[anaphor].append(anaphor)
    return sort_clusters({tuple(chain) for chain in chains.values()})


def _clearest(breaks: Sequence[Break]) -> list[Break]:
    """Short ones first, and one from every document before any has a second."""

    def length(link: Break) -> int:
        return link.anaphor.end - min(link.right, link.wrong or link.right).start

    ordered = sorted(breaks, key=lambda link: (link.number, length(link)))
    by_document = groupby(ordered, lambda link: link.number)
    ranked = [(rank, length(link), link) for _, links in by_document for rank, link in enumerate(links)]
    return [link for *_, link in sorted(ranked, key=lambda entry: entry[:2])]


class Outcomes(NamedTuple):
    right: int  # linked to an earlier mention of its own gold chain
    wrong: int  # linked to anything else
    missed: int  # not linked, or not found
    spurious: int  # links from a span that has no antecedent in the gold chains


def _gold_chains(document: Document) -> dict[Span, tuple[Span, ...]]:
    """Each mention but a chain's first, with its whole chain."""
    return {mention: chain for chain in document.clusters for mention in sorted(chain)[1:]}


def count_outcomes(
    documents: Sequence[Document], predicted: Sequence[Antecedents], language: str
) -> dict[str, Outcomes]:
    counts = Counter[tuple[str, str]]()
    for document, links in zip(documents, predicted, strict=True):
        gold = _gold_chains(document)
        for span, kind in find_kinds(document, {*gold, *links}, language).items():
            counts[kind, _outcome(links.get(span), gold.get(span))] += 1
    return {kind: Outcomes(*(counts[kind, outcome] for outcome in Outcomes._fields)) for kind in KINDS}


def _outcome(antecedent: Span | None, chain: Sequence[Span] | None) -> str:
    if chain is None:
        return "spurious"
    if antecedent is None:
        return "missed"
    return "right" if antecedent in chain else "wrong"
