"""One document's counts for every metric, read off the sparse table of overlaps between clusters.

Repeated mentions are treated as the CoNLL reference scorer (v8.01) treats them.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from math import comb, fsum
from typing import NamedTuple

import numpy as np

from ..core.document import Clusters, Span

Memberships = tuple[int, ...]  # the clusters that list a mention: one, unless the mention is repeated
Table = Counter[tuple[int, int]]  # mentions shared by a key cluster and a response cluster


class Ratios(NamedTuple):
    """A metric's recall and precision as fractions, which can be summed over documents."""

    recalled: float
    key: float
    correct: float
    response: float


class Counts(NamedTuple):
    muc: Ratios
    bcubed: Ratios
    ceafe: Ratios
    ceafm: Ratios
    lea: Ratios
    mentions: Ratios
    links: Ratios  # the two halves of BLANC
    non_links: Ratios


def count(key: Clusters, response: Clusters) -> Counts:
    key = tuple(cluster for cluster in key if cluster)
    key_memberships = _memberships(key)
    response = _without_repeats(response, key_memberships)
    response_memberships = _memberships(response)
    cells = Counter(
        (key_memberships[mention], within[0])
        for mention, within in response_memberships.items()
        if mention in key_memberships
    )
    sizes = [len(cluster) for cluster in key], [len(cluster) for cluster in response]

    # The three tables are equal unless the key repeats a mention.
    owned: Table = Counter()  # a mention counts for its last cluster
    shared: Table = Counter()  # for each of its clusters
    listed: Table = Counter()  # as often as it is listed
    for (within, column), number in cells.items():
        owned[within[-1], column] += number
        for row in set(within):
            shared[row, column] += number
            listed[row, column] += number * within.count(row)

    common = cells.total()
    return Counts(
        _muc(owned, *sizes),
        _bcubed(owned, shared, *sizes),
        *_ceaf(listed, *sizes),
        _lea(owned, *sizes),
        Ratios(common, len(key_memberships), common, len(response_memberships)),
        *_blanc(cells, Counter(key_memberships.values()), Counter(response_memberships.values())),
    )


def count_as_corefud(key: Clusters, response: Clusters) -> Counts:
    """The CorefUD scorer counts every copy of a repeated mention, and pairs the other side with the last."""
    in_key, in_response = _memberships(key), _memberships(response)
    shared = [(within, in_response[mention]) for mention, within in in_key.items() if mention in in_response]
    recalled = Counter((row, columns[-1]) for rows, columns in shared for row in rows)
    correct = Counter((rows[-1], column) for rows, columns in shared for column in columns)
    listed = Counter((row, column) for rows, columns in shared for row in rows for column in columns)
    sizes = list(map(len, key)), list(map(len, response))

    def each_way(metric: Callable[[Table], Ratios]) -> Ratios:
        return Ratios(*metric(recalled)[:2], *metric(correct)[2:])

    def pairs(groups: Iterable[int]) -> int:
        return sum(comb(size, 2) for size in groups)

    margins = [Counter[int]() for _ in sizes]
    for cell, number in recalled.items():
        for margin, within in zip(margins, cell, strict=True):
            margin[within] += number
    links = pairs(recalled.values())
    non_links = pairs([recalled.total()]) - sum(pairs(side.values()) for side in margins) + links
    key_apart, response_apart = (pairs([sum(side)]) - pairs(side) for side in sizes)
    return Counts(
        each_way(lambda table: _muc(table, *sizes)),
        each_way(lambda table: _bcubed(table, table, *sizes)),
        *_ceaf(listed, *sizes),
        each_way(lambda table: _lea(table, *sizes)),
        Ratios(len(shared), len(in_key), len(shared), len(in_response)),
        Ratios(links, pairs(sizes[0]), links, pairs(sizes[1])),
        Ratios(non_links, key_apart, non_links, response_apart),
    )


def _memberships(clusters: Clusters) -> dict[Span, Memberships]:
    within: dict[Span, Memberships] = {}
    for index, cluster in enumerate(clusters):
        for mention in cluster:
            within[mention] = (*within.get(mention, ()), index)
    return within


def _without_repeats(response: Clusters, key: Iterable[Span]) -> Clusters:
    """Keep the first copy of each key mention, and every copy of a mention that the key lacks."""
    taken = dict.fromkeys(key, False)
    clusters = []
    for cluster in response:
        kept = []
        for mention in cluster:
            if not taken.get(mention):
                kept.append(mention)
            if mention in taken:
                taken[mention] = True
        if kept:
            clusters.append(tuple(kept))
    return tuple(clusters)


def _muc(owned: Table, key: list[int], response: list[int]) -> Ratios:
    links = owned.total() - len(owned)
    return Ratios(links, sum(key) - len(key), links, sum(response) - len(response))


def _bcubed(owned: Table, shared: Table, key: list[int], response: list[int]) -> Ratios:
    credit = [(number * shared[cell], *cell) for cell, number in owned.items()]
    recalled = fsum(value / key[row] for value, row, _ in credit)
    correct = fsum(value / response[column] for value, _, column in credit)
    return Ratios(recalled, sum(key), correct, sum(response))


def _ceaf(listed: Table, key: list[int], response: list[int]) -> tuple[Ratios, Ratios]:
    dice = {(row, column): 2 * n / (key[row] + response[column]) for (row, column), n in listed.items()}
    entities, mentions = _best_matching(dice), _best_matching(listed)
    return (
        Ratios(entities, len(key), entities, len(response)),
        Ratios(mentions, sum(key), mentions, sum(response)),
    )


def _best_matching(weights: Mapping[tuple[int, int], float]) -> float:
    """The greatest total weight of cells that share no row and no column. Absent cells weigh 0."""
    best_in_row = {row: (row, column) for row, column in sorted(weights, key=weights.__getitem__)}
    if len({column for _, column in best_in_row.values()}) == len(best_in_row):  # this spares SciPy's import
        return fsum(weights[cell] for cell in best_in_row.values())
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # The solver matches every row, and takes no weight of 0. So each row has a spare column, and all gain 1.
    spare = max(column for _, column in weights) + 1
    cells = {**weights, **{(row, spare + row): 0 for row in range(max(best_in_row) + 1)}}
    table = csr_array((np.fromiter(cells.values(), float) + 1, np.array(list(cells), np.int32).T))
    rows, columns = min_weight_full_bipartite_matching(table, maximize=True)
    return fsum(cells[cell] for cell in zip(rows.tolist(), columns.tolist(), strict=True))


def _lea(owned: Table, key: list[int], response: list[int]) -> Ratios:
    """Each cluster's share of resolved links, weighted by its size. A singleton has one link, to itself."""
    singletons = sum(key[row] == response[column] == 1 for row, column in owned)
    links = [(comb(number, 2), *cell) for cell, number in owned.items() if number > 1]
    recalled = fsum(2 * number / (key[row] - 1) for number, row, _ in links)
    correct = fsum(2 * number / (response[column] - 1) for number, _, column in links)
    return Ratios(recalled + singletons, sum(key), correct + singletons, sum(response))


def _blanc(
    cells: Counter[tuple[Memberships, int]], key: Counter[Memberships], response: Counter[Memberships]
) -> tuple[Ratios, Ratios]:
    overall: Counter[Memberships] = Counter()
    columns: defaultdict[int, Counter[Memberships]] = defaultdict(Counter)
    for (within, column), number in cells.items():
        overall[within] += number
        columns[column][within] += number
    links = sum(map(_pairs_together, columns.values()))
    non_links = _pairs_apart(overall) - sum(map(_pairs_apart, columns.values()))
    (key_links, key_non_links), (response_links, response_non_links) = _all_links(key), _all_links(response)
    return (
        Ratios(links, key_links, links, response_links),
        Ratios(non_links, key_non_links, non_links, response_non_links),
    )


def _all_links(mentions: Counter[Memberships]) -> tuple[int, int]:
    """One side's links and non-links. A repeated mention is also paired with itself."""
    twice_in_one = sum(number for within, number in mentions.items() if len(set(within)) < len(within))
    in_several = sum(number for within, number in mentions.items() if within[0] != within[-1])
    return _pairs_together(mentions) + twice_in_one, _pairs_apart(mentions) + in_several


def _pairs_together(mentions: Mapping[Memberships, int]) -> int:
    """Pairs of mentions that have a cluster in common."""
    pairs = sum(comb(number, 2) for number in mentions.values())
    for within, number in mentions.items():
        if len(within) > 1:
            others = (other for other in mentions if len(other) == 1 or other < within)
            pairs += number * sum(mentions[other] for other in others if not set(within).isdisjoint(other))
    return pairs


def _pairs_apart(mentions: Counter[Memberships]) -> int:
    """Pairs of mentions that lie in different clusters."""
    confined: Counter[int] = Counter()
    for within, number in mentions.items():
        if within[0] == within[-1]:
            confined[within[0]] += number
    return comb(mentions.total(), 2) - sum(comb(number, 2) for number in confined.values())
