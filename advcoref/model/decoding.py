"""From link scores to each span's best link."""

import torch

from ..core.document import Span
from ..network.batch import Batch
from ..network.losses import LinkScores
from ..prediction.links import Link

LEAST_SHARE = 1e-4


def best_links(links: LinkScores, batch: Batch) -> list[list[Link]]:
    """Each document's links, in text order."""
    scores, slots = links.scores[:, 1:].max(1)
    chosen = links.antecedents.gather(1, slots[:, None])[:, 0]
    probabilities = (scores - links.scores.logsumexp(1)).exp()
    located = batch.locate(links.spans)
    spans = [span for _, span in located]
    mention_scores = links.mention_scores if links.spans.scores is None else links.spans.scores
    columns = (column.tolist() for column in (mention_scores, chosen, scores, probabilities))
    by_document: list[list[Link]] = [[] for _ in batch.documents]
    for (owner, span), mention_score, other, score, probability, candidates in zip(
        located, *columns, _candidates(links, spans), strict=True
    ):
        antecedent = None if score == -torch.inf else spans[other]
        by_document[owner].append(
            Link(span, mention_score, antecedent, score, probability, tuple(candidates))
        )
    return by_document


def _candidates(links: LinkScores, spans: list[Span]) -> list[list[tuple[Span, float]]]:
    """Each span's likely antecedents, with their shares of its probability."""
    shares = links.scores.softmax(1)[:, 1:]
    rows, slots = (shares >= LEAST_SHARE).nonzero(as_tuple=True)
    columns = (column.tolist() for column in (rows, links.antecedents[rows, slots], shares[rows, slots]))
    candidates: list[list[tuple[Span, float]]] = [[] for _ in spans]
    for row, antecedent, share in zip(*columns, strict=True):
        candidates[row].append((spans[antecedent], share))
    return candidates
