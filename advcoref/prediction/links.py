"""A model's links, and the chains that they make."""

from typing import NamedTuple

from ..core.document import Clusters, Span, sort_clusters


class Link(NamedTuple):
    """A kept span and its best antecedent."""

    mention: Span
    mention_score: float
    antecedent: Span | None  # None if it had no candidate
    score: float  # by how much the antecedent beats "no antecedent"
    probability: float  # the antecedent's share of the softmax over all candidates and "no antecedent"
    candidates: tuple[tuple[Span, float], ...] = ()  # each likely antecedent, with its share


def chain_links(links: list[Link], threshold: float, *, singletons: bool) -> Clusters:
    """Follow the links that score above `threshold`. A singleton needs a positive mention score."""
    chains: dict[Span, list[Span]] = {}
    clusters: list[tuple[list[Span], bool]] = []
    for link in links:
        if link.antecedent is not None and link.score > threshold:
            chain = chains[link.antecedent]
        else:
            chain = []
            clusters.append((chain, singletons and link.mention_score > 0))
        chain.append(link.mention)
        chains[link.mention] = chain
    return sort_clusters(chain for chain, may_stand_alone in clusters if len(chain) > 1 or may_stand_alone)
