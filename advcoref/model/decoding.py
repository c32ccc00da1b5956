"""From link scores to each span's best link, and from links to clusters."""

from typing import NamedTuple

import torch

from ..document import Clusters, Span, sort_clusters
from ..network.batch import Batch
from ..network.losses import LinkScores


class Link(NamedTuple):
    """A kept span and its best antecedent."""

    mention: Span
    mention_score: float
    antecedent: Span | None  # None if it had no candidate
    score: float  # by how much the antecedent beats "no antecedent"
    probability: float  # the antecedent's share of the softmax over all candidates and "no antecedent"


def best_links(links: LinkScores, batch: Batch) -> list[list[Link]]:
    """Each document's links, in text order."""
    scores, places = links.scores[:, 1:].max(1)
    chosen = links.antecedents.gather(1, places[:, None])[:, 0]
    probabilities = (scores - links.scores.logsumexp(1)).exp()
    located = batch.locate(links.spans)
    columns = (column.tolist() for column in (links.mention_scores, chosen, scores, probabilities))
    found: list[list[Link]] = [[] for _ in batch.documents]
    for (owner, span), mention_score, other, score, probability in zip(located, *columns, strict=True):
        antecedent = None if score == -torch.inf else located[other][1]
        found[owner].append(Link(span, mention_score, antecedent, score, probability))
    return found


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
