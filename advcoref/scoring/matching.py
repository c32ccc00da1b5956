"""CEAF's one-to-one alignment of clusters, solved on the sparse table of their similarities."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import fsum

import numpy as np

Weights = Mapping[tuple[int, int], float]


def best_matching(weights: Weights) -> float:
    """The greatest total weight of cells that share no row and no column. Absent cells weigh 0."""
    return fsum(map(_solve, _components(weights)))


def _components(weights: Weights) -> Iterator[Weights]:
    """Groups of cells that are connected by rows and columns. Each can be solved alone."""
    columns_of, rows_of = defaultdict(list), defaultdict(list)
    for row, column in weights:
        columns_of[row].append(column)
        rows_of[column].append(row)
    while columns_of:
        component, waiting = {}, [columns_of.popitem()]
        while waiting:
            row, columns = waiting.pop()
            for column in columns:
                component[row, column] = weights[row, column]
                reached = (other for other in rows_of.pop(column, ()) if other in columns_of)
                waiting.extend((other, columns_of.pop(other)) for other in reached)
        yield component


def _solve(weights: Weights) -> float:
    rows, columns = (_numbered(labels) for labels in zip(*weights, strict=True))
    if max(rows) == 0 or max(columns) == 0:
        return max(weights.values())
    from scipy.optimize import linear_sum_assignment  # half a second to import, and often not needed

    costs = np.zeros((max(rows) + 1, max(columns) + 1))
    costs[rows, columns] = [-weight for weight in weights.values()]
    return -fsum(costs[linear_sum_assignment(costs)])


def _numbered(labels: tuple[int, ...]) -> list[int]:
    numbers: dict[int, int] = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]
