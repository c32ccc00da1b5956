"""A batch's link scores, and the losses on them. Every loss is a sum, not a mean."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from .batch import Spans

NO_LABEL = -100  # torch's mark for a row that has none


class LinkScores(NamedTuple):
    spans: Spans
    mention_scores: Tensor  # [spans]
    antecedents: Tensor  # [spans, antecedents], positions in `spans`
    scores: Tensor  # [spans, 1 + antecedents]: "no antecedent" first, at 0; -inf for a list's unused slots


def coreference_loss(links: LinkScores, chains: Tensor) -> Tensor:
    """The negative log of the probability that each span gives to its correct antecedents together.

    Args:
        chains: [spans], equal for the mentions of one gold chain, and 0 for any other span.
    """
    chains = chains[:, None]
    correct = (chains[links.antecedents, 0] == chains) & (chains > 0) & (links.scores[:, 1:] != -torch.inf)
    correct = torch.cat([~correct.any(1, keepdim=True), correct], 1)
    return (links.scores.logsumexp(1) - links.scores.masked_fill(~correct, -torch.inf).logsumexp(1)).sum()


def masked_binary_loss(scores: Tensor, gold: Tensor, counted: Tensor) -> Tensor:
    """Binary cross-entropy, summed where `counted` is true. Masking, unlike selecting, keeps shapes known."""
    return binary_cross_entropy_with_logits(
        scores.where(counted, 0), gold.to(scores.dtype), counted.to(scores.dtype), reduction="sum"
    )
