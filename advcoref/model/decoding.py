"""From link scores to each span's best link."""

import torch

from ..core.document import Span
from ..network.batch import Batch
from ..network.losses import LinkScores
from ..prediction.links import Link

LEAST_SHARE = 1e-4


def best_links(links: LinkScores, batch: Batch) -> list[list[Link]]:
    """Each document's links, in text order."""
    scores, places = links.scores[:, 1:].max(1)
    chosen = links.antecedents.gather(1, places[:, None])[:, 0]
    probabilities = (scores - links.scores.logsumexp(1)).exp()
    located = batch.locate(links.spans)
    spans = [span for _, span in located]
    columns = (column.tolist() for column in (links.mention_scores, chosen, scores, probabilities))
    found: list[list[Link]] = [[] for _ in batch.documents]
    for (owner, span), mention_score, other, score, probability, candidates in zip(
        located, *columns, _candidates(links, spans), strict=True
    ):
        antecedent = None if score == -torch.inf else spans[other]
        found[owner].append(Link(span, mention_score, antecedent, score, probability, tuple(candidates)))
    return found


def _candidates(links: LinkScores, spans: list[Span]) -> list[list[tuple[Span, float]]]:
    """Each span's likely antecedents, with their shares of its probability."""
    shares = links.scores.softmax(1)[:, 1:]
    rows, places = (shares >= LEAST_SHARE).nonzero(as_tuple=True)
    columns = (column.tolist() for column in (rows, links.antecedents[rows, places], shares[rows, places]))
    candidates: list[list[tuple[Span, float]]] = [[] for _ in spans]
    for row, antecedent, share in zip(*columns, strict=True):
        candidates[row].append((spans[antecedent], share))
    return candidates
