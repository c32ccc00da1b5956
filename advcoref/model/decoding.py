"""From link scores to each span's best link."""

import torch

from ..network.batch import Batch
from ..network.losses import LinkScores
from ..prediction.links import Link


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
