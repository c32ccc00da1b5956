"""The fine scorer, with higher-order refinement of the span vectors."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from ..architecture import Architecture
from ..batch import Batch, Spans
from ..layers import Scorer, at_least_float32, linear, linear_layer
from .pair_features import PairFeatures
from .products import ProjectedProducts


class AntecedentScorer(nn.Module):
    def __init__(self, architecture: Architecture, size: int, genres: list[str], by_heads: bool):
        super().__init__()
        self.features = PairFeatures(architecture, genres, by_heads)
        self.sizes = [size, size, size, self.features.size]
        self.scorer = Scorer(
            sum(self.sizes), architecture.ffnn_size, architecture.ffnn_depth, architecture.dropout
        )
        self.refinements = architecture.refinements
        self.gate = linear_layer(2 * size, size) if self.refinements else None

    def forward(self, vectors: Tensor, spans: Spans, batch: Batch, lists: Tensor, coarse: Tensor) -> Tensor:
        """Coarse + fine scores, after a column of zeros for "no antecedent": [spans, 1 + antecedents].

        `vectors` is [spans, size]. `lists` and their `coarse` scores are [spans, antecedents].
        """
        itself = torch.arange(len(lists), device=lists.device)[:, None]
        if batch.batching.is_dense:  # unused slots are scored too, and their coarse -inf hides the result
            cells = torch.arange(lists.numel(), device=lists.device)
            anaphors, slots = cells // lists.shape[1], cells % lists.shape[1]
        else:
            anaphors, slots = (lists != itself).nonzero(as_tuple=True)
        size, describe = batch.batching.pairs, self.features.describer(batch, spans)
        blocks = [
            (left, right, describe(left, right))
            for left, right in zip(anaphors.split(size), lists[anaphors, slots].split(size), strict=True)
        ]

        def score(vectors: Tensor) -> Tensor:
            fine = torch.zeros_like(coarse).index_put((anaphors, slots), self._fine(vectors, blocks))
            return nn.functional.pad(coarse + fine, (1, 0))

        scores = score(vectors)
        for _ in range(self.refinements):
            vectors = self._refine(vectors, torch.cat([itself, lists], 1), scores.softmax(1))
            scores = score(vectors)
        return scores

    def _fine(self, vectors: Tensor, blocks: list[tuple[Tensor, Tensor, Tensor]]) -> Tensor:  # [pairs]
        # The first layer is linear in [g_i; g_j; g_i * g_j; features], so g_i and g_j are projected once.
        to_anaphor, to_antecedent, to_product, to_features = self.scorer.first.weight.split(self.sizes, 1)
        as_anaphor = linear(vectors, to_anaphor, self.scorer.first.bias)
        as_antecedent = linear(vectors, to_antecedent)
        to_product = to_product.to(as_anaphor.dtype).contiguous()
        scores = []
        for anaphors, antecedents, features in blocks:
            hidden = ProjectedProducts.apply(vectors, to_product, anaphors, antecedents)  # type: ignore[no-untyped-call]
            hidden += as_anaphor.index_select(0, anaphors)
            hidden += as_antecedent.index_select(0, antecedents)
            hidden += linear(self.features(features), to_features)
            scores.append(self.scorer.finish(hidden))
        return torch.cat(scores)

    def _refine(self, vectors: Tensor, choices: Tensor, probabilities: Tensor) -> Tensor:
        assert self.gate is not None
        attended = embedding_bag(choices, vectors, mode="sum", per_sample_weights=probabilities)
        gate = at_least_float32(self.gate(torch.cat([vectors, attended], 1))).sigmoid()
        return torch.lerp(vectors, attended, gate)
