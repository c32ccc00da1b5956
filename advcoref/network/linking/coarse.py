"""The coarse scorer, which lists each span's candidate antecedents."""

import torch
from torch import Tensor, nn

from ..architecture import Architecture
from ..batching import batching_for
from ..dropout import Dropout
from ..layers import at_least_float32, linear_layer
from .pair_features import DISTANCE_BUCKETS, FARTHEST, distance_buckets


class CoarseScorer(nn.Module):
    """mention(i) + mention(j) + bilinear(i, j). With no bilinear term, the nearest spans are listed.

    `scaled` divides the bilinear term by the root of the vectors' size, which normalised states need, and
    adds a learned score for distance, without which a long document's lists fill with far spans.
    """

    def __init__(self, architecture: Architecture, size: int):
        super().__init__()
        self.count = architecture.antecedents
        self.bilinear = None if architecture.coarse_scorer == "none" else linear_layer(size, size)
        scaled = architecture.coarse_scorer == "scaled"
        self.scale = size**-0.5 if scaled else 1.0
        self.distance = nn.Parameter(torch.zeros(DISTANCE_BUCKETS)) if scaled else None
        self.dropout = Dropout(architecture.dropout)

    def forward(
        self, vectors: Tensor, mentions: Tensor, earliest: Tensor, lists: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Antecedent lists and their scores, both [spans, antecedents]. Given `lists`, only scores them.

        Span i may link to spans `earliest[i]` to i - 1. An unused slot of a list holds i, and scores -inf.
        """
        anaphors = torch.arange(len(vectors), device=vectors.device)[:, None]
        if self.bilinear is None:
            nearest = anaphors - 1 - torch.arange(min(self.count, len(vectors)), device=anaphors.device)
            lists = torch.where(nearest >= earliest[:, None], nearest, anaphors) if lists is None else lists
            scores = mentions[lists]
        else:
            queries = self.dropout(self.bilinear(vectors)) * self.scale
            batching = batching_for(vectors.device)
            best = (
                self._at_once if batching.is_dense and len(vectors) <= batching.anaphors else self._in_blocks
            )
            lists, scores = best(queries, self.dropout(vectors), mentions, earliest, lists)
        return lists, (scores + mentions[:, None]).masked_fill(lists == anaphors, -torch.inf)

    def _at_once(
        self, queries: Tensor, keys: Tensor, mentions: Tensor, earliest: Tensor, lists: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """From one spans-by-spans matrix. Only the listed pairs' other terms need a gradient."""
        others = torch.arange(len(keys), device=keys.device)
        anaphors, products = others[:, None], at_least_float32(queries @ keys.T)

        def other_terms(antecedents: Tensor) -> Tensor:
            if self.distance is None:
                return mentions[antecedents]
            return mentions[antecedents] + self.distance[distance_buckets(anaphors - antecedents)]

        if lists is None:
            with torch.no_grad():
                is_allowed = (earliest[:, None] <= others) & (others < anaphors)
                matrix = (products + other_terms(others)).where(is_allowed, -torch.inf)
                best = matrix.topk(min(self.count, len(keys))).indices
                lists = best.where(is_allowed.gather(1, best), anaphors)
        return lists, products.gather(1, lists) + other_terms(lists)

    def _in_blocks(
        self, queries: Tensor, keys: Tensor, mentions: Tensor, earliest: Tensor, lists: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """A block of anaphors at a time, so that a book's spans-by-spans matrix never exists whole."""
        positions, bounds = torch.arange(len(keys), device=keys.device), earliest.tolist()
        count, size = min(self.count, len(keys)), batching_for(keys.device).anaphors
        chosen, scores = [], []
        for start in range(0, len(keys), size):
            rows = slice(start, min(start + size, len(keys)))
            stop = max(rows.stop, count)
            first = min(bounds[start], stop - count)
            anaphors, others = positions[rows, None], positions[first:stop]
            matrix = at_least_float32(queries[rows] @ keys[first:stop].T).add_(mentions[first:stop])

            # Only the columns at the two edges can be barred, or nearer than the last distance bucket.
            far, near = slice(bounds[rows.stop - 1] - first), slice(max(start - FARTHEST - first, 0), None)
            if self.distance is not None:
                buckets = distance_buckets(anaphors - others[near])
                matrix[:, near].add_(self.distance.index_select(0, buckets.flatten()).view_as(buckets))
                matrix[:, : near.start].add_(self.distance[-1])
            matrix[:, near].masked_fill_(others[near] >= anaphors, -torch.inf)
            matrix[:, far].masked_fill_(others[far] < earliest[rows, None], -torch.inf)

            if lists is None:
                best = first + matrix.detach().topk(count).indices
                chosen.append(torch.where((earliest[rows, None] <= best) & (best < anaphors), best, anaphors))
            else:
                chosen.append(lists[rows])
            scores.append(matrix.gather(1, chosen[-1] - first))
        return torch.cat(chosen), torch.cat(scores)
