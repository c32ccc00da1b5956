"""Pairs mentions as the CorefUD scorer does: by their nodes or their heads, and zeros by their parents."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from typing import Literal

import numpy as np

from ..core.document import Clusters, Document, Span, TreeMention
from ..text.tree_mentions import tree_mentions, with_tree_heads

Match = Literal["exact", "head"]
Chains = Sequence[Sequence[TreeMention]]
RELATION_WEIGHT = 10  # a zero's parent with the right relation counts this many times a parent alone


def lacks_heads(key: Sequence[Document], language: str) -> bool:
    """Whether a CoNLL-U key has each mention's first word as its head, though its syntax shows others."""
    labelled = [
        (document, chains) for document in key if document.conllu and (chains := document.conllu.chains)
    ]
    mentions = (mention for _, chains in labelled for chain in chains for mention in chain)
    return all(mention.head == mention.nodes[0] for mention in mentions) and any(
        with_tree_heads(document, chains, language) != chains for document, chains in labelled
    )


def matched(
    key: Document,
    response: Document | None,
    match: Match,
    singletons: bool,
    language: str,
    heads_from_trees: bool,
) -> tuple[Clusters, Clusters]:
    """Both sides' chains, with each mention numbered as a dummy Span. Paired mentions share their number."""

    def identity(mention: TreeMention) -> Hashable:
        return mention.nodes, match == "head" and mention.head

    def chains_of(document: Document | None) -> Chains:
        labelled = document.conllu.chains if document and document.conllu else None
        if labelled and heads_from_trees:
            labelled = with_tree_heads(key, labelled, language)
        clusters = document.clusters if document else ()
        chains = tree_mentions(key, clusters, language) if labelled is None else labelled
        distinct = (list({identity(mention): mention for mention in chain}.values()) for chain in chains)
        return [chain for chain in distinct if singletons or len(chain) > 1]

    gold, predicted = chains_of(key), chains_of(response)
    ours, theirs = ({identity(m): m for chain in side for m in chain} for side in (gold, predicted))
    partners: dict[Hashable, Hashable] = {}

    def pair(pairs: Iterable[tuple[TreeMention, TreeMention]]) -> None:
        for first, second in list(pairs):
            partners[identity(second)] = identity(first)
            del ours[identity(first)], theirs[identity(second)]

    zeros = [[mention for mention in side.values() if mention.parents] for side in (ours, theirs)]
    pair(_best_pairs(zeros[0], zeros[1], lambda zero: min(zero.parents)[0].split()[0], _shared_parents))
    pair((ours[name], theirs[name]) for name in ours.keys() & theirs)
    if match == "head":
        pair(_best_pairs(ours.values(), theirs.values(), lambda mention: mention.head, _shared_nodes))

    numbers: dict[Hashable, int] = {}

    def as_span(name: Hashable) -> Span:
        number = numbers.setdefault(name, len(numbers))
        return Span(number, number)

    def as_partner(name: Hashable) -> Span:
        return as_span(partners.get(name, ("unpaired", name)))

    gold_clusters = tuple(tuple(map(as_span, map(identity, chain))) for chain in gold)
    return gold_clusters, tuple(tuple(map(as_partner, map(identity, chain))) for chain in predicted)


def _best_pairs(
    key: Iterable[TreeMention],
    response: Iterable[TreeMention],
    group: Callable[[TreeMention], Hashable],
    similarity: Callable[[TreeMention, TreeMention], float],
) -> Iterator[tuple[TreeMention, TreeMention]]:
    """The pairs of greatest total similarity. Only mentions of one `group` can pair."""
    from scipy.optimize import linear_sum_assignment  # half a second to import

    groups: defaultdict[Hashable, tuple[list[TreeMention], list[TreeMention]]] = defaultdict(lambda: ([], []))
    for side, mentions in enumerate((key, response)):
        for mention in sorted(mentions, key=lambda m: (m.nodes[0], m.nodes[-1], len(m.nodes))):
            groups[group(mention)][side].append(mention)
    for rows, columns in filter(all, groups.values()):
        weights = np.array([[similarity(row, column) for column in columns] for row in rows])
        for row, column in zip(*linear_sum_assignment(-weights), strict=True):
            if weights[row, column] > 0:
                yield rows[row], columns[column]


def _shared_nodes(key: TreeMention, response: TreeMention) -> float:
    return len({*key.nodes} & {*response.nodes}) / len(key.nodes)


def _shared_parents(key: TreeMention, response: TreeMention) -> float:
    def dice(first: Set[Hashable], second: Set[Hashable]) -> float:
        return 2 * len(first & second) / (len(first) + len(second))

    parents = [{parent for parent, _ in zero.parents} for zero in (key, response)]
    return RELATION_WEIGHT * dice(key.parents, response.parents) + dice(parents[0], parents[1])
