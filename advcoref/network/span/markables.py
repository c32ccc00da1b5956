"""Auxiliary losses on markables, after Zhu, Peng, Pradhan and Zeldes (2023). Only training uses them.

OntoNotes' scheme marks a phrase only if something corefers with it, so its chains teach little about where
phrases end and what they denote.
"""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ..architecture import Architecture
from ..batch import Batch, Spans, send
from ..dropout import Dropout
from ..layers import at_least_float32, linear_layer
from ..losses import NO_LABEL, masked_binary_loss
from .vectors import SpanParts

LABEL_WEIGHT = 0.3  # of the losses on heads, types and statuses, beside the one on being a markable


class MarkableScorer(nn.Module):
    def __init__(self, architecture: Architecture, size: int, labels: Mapping[str, Sequence[str]]):
        super().__init__()
        self.labels = {
            name: {value: n for n, value in enumerate(values)} for name, values in sorted(labels.items())
        }
        # It reads the mention scorer's last hidden layer.
        self.is_markable = linear_layer(architecture.ffnn_size, 1)
        self.hidden = linear_layer(size, architecture.ffnn_size)
        self.classes = linear_layer(architecture.ffnn_size, sum(map(len, labels.values())))
        self.dropout = Dropout(architecture.dropout)

    def forward(self, scores: Tensor, parts: SpanParts, batch: Batch) -> Tensor:
        """The summed loss. `scores` is `is_markable` of every candidate: [words, max width], or -inf."""
        widths = batch.max_widths.clamp(max=scores.shape[1]).tolist()
        rows = [
            (
                offset + markable.start,
                offset + markable.end,
                markable.head,
                *(known.get(getattr(markable, name), NO_LABEL) for name, known in self.labels.items()),
            )
            for offset, document in zip(batch.offsets, batch.documents, strict=False)
            for markable in document.markables or ()
            if markable.end - markable.start < widths[offset + markable.start]
        ]
        # One row with no labels keeps every weight in the graph, as distributed training needs.
        table = send(torch.tensor([(0, 0, *[NO_LABEL] * 3), *rows]), batch.device)
        starts, ends, heads, *classes = table.unbind(1)
        spans = Spans(starts, ends, 1 + max((end - start for start, end, *_ in rows), default=0))
        cells = (starts * scores.shape[1] + ends - starts)[1:]
        gold = scores.new_zeros(scores.numel()).index_fill_(0, cells, 1).view_as(scores)
        is_labelled = batch.tensor(document.markables is not None for document in batch.documents).bool()
        counted = (scores != -torch.inf) & is_labelled[batch.document_index, None]

        logits = at_least_float32(self.classes(self.hidden(self.dropout(parts.vectors(spans))).relu()))
        choices = (parts.attention_logits(spans), *logits.split(list(map(len, self.labels.values())), 1))
        labelled = (
            cross_entropy(*pair, reduction="sum") for pair in zip(choices, (heads, *classes), strict=True)
        )
        return masked_binary_loss(scores, gold, counted) + LABEL_WEIGHT * sum(labelled)
