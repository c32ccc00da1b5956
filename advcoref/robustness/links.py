"""Links that a resolver had right until the text changed."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..core.document import Clusters, Document, Span
from ..perturbations.contract import Changed


class Break(NamedTuple):
    number: int  # of the original document
    anaphor: Span
    right: Span  # its antecedent before the change
    wrong: Span | None  # its antecedent after it, if any, as a span of the changed text

    @property
    def length(self) -> int:
        return self.anaphor.end - self.right.start


def right_links(gold: Clusters, predicted: Clusters) -> dict[Span, Span]:
    """Each anaphor that shares a cluster with an earlier mention of its chain, and the nearest of those."""
    cluster_of = {span: number for number, cluster in enumerate(predicted) for span in cluster}
    links = {}
    for chain in gold:
        latest: dict[int, Span] = {}
        for span in (span for span in sorted(chain) if span in cluster_of):
            if antecedent := latest.get(cluster_of[span]):
                links[span] = antecedent
            latest[cluster_of[span]] = span
    return links


def find_breaks(
    number: int, original: Document, before: Clusters, changed: Changed, after: Clusters
) -> Iterator[Break]:
    """The anaphors of the original `number` that lose their link to their chain."""
    held = right_links(changed.document.clusters, after)
    previous = {span: earlier for cluster in map(sorted, after) for earlier, span in pairwise(cluster)}
    for anaphor, antecedent in right_links(original.clusters, before).items():
        if (moved := changed.move(number, anaphor)) not in held:
            yield Break(number, anaphor, antecedent, previous.get(moved))
