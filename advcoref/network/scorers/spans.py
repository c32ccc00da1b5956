"""Span vectors g = [start; end; width; head], and their mention scores."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, linear

from ..architecture import Architecture
from ..batch import Batch, Spans
from ..dropout import Dropout
from ..encoder.words import WordStates
from ..layers import Scorer, at_least_float32, embedding_table, linear_layer


class SpanParts(NamedTuple):
    """All that span vectors are made of. Dropout has acted on the parts, and never acts on g itself."""

    states: Tensor  # [words, state size]
    head_values: Tensor  # [words, head size]
    head_logits: Tensor  # [words]
    widths: Tensor  # [max width, feature size]

    @classmethod
    def join(cls, pieces: Sequence["SpanParts"]) -> "SpanParts":
        states, head_values, head_logits, widths = zip(*pieces, strict=True)
        return cls(torch.cat(states), torch.cat(head_values), torch.cat(head_logits), widths[0])

    def attention_logits(self, spans: Spans) -> Tensor:  # [spans, widest], -inf past a span's end
        words, inside = spans.words()
        return self.head_logits[words].masked_fill(~inside, -torch.inf)

    def vectors(self, spans: Spans) -> Tensor:  # [spans, size]
        words, attention = spans.words()[0], self.attention_logits(spans).softmax(1)
        heads = embedding_bag(words, self.head_values, mode="sum", per_sample_weights=attention)
        widths = (spans.ends - spans.starts).clamp(max=len(self.widths) - 1)  # a given mention may be wider
        starts, ends = self.states.index_select(0, spans.starts), self.states.index_select(0, spans.ends)
        return torch.cat([starts, ends, self.widths.index_select(0, widths), heads], 1)


class SpanEncoder(nn.Module):
    def __init__(self, architecture: Architecture, state_size: int, head_size: int):
        super().__init__()
        self.sizes = [state_size, state_size, architecture.feature_size, head_size]
        self.attention = linear_layer(state_size, 1, bias=False)  # a bias would cancel in the softmax
        self.widths = embedding_table(architecture.max_width, architecture.feature_size)
        self.dropout = Dropout(architecture.dropout)

    def forward(self, words: WordStates) -> SpanParts:
        logits = at_least_float32(self.attention(words.states).squeeze(1))
        return SpanParts(words.states, words.head_values, logits, self.dropout(self.widths.weight))


class MentionScorer(Scorer):
    """Calling it scores span vectors; `score_all` scores every candidate without building any vector."""

    def __init__(self, architecture: Architecture, sizes: list[int]):
        super().__init__(sum(sizes), architecture.ffnn_size, architecture.ffnn_depth, architecture.dropout)
        self.sizes = sizes

    def score_all(self, parts: SpanParts, batch: Batch, second: nn.Linear | None = None) -> Tensor:
        """[words, max width]: the score of the span from each word, or -inf if it leaves the sentence.

        The first layer is linear in the four parts, so each word is projected once and the projections
        are added. A `second` output layer adds an axis, which holds the mention score and then its own.
        """
        max_width = len(parts.widths)
        # With starts sorted by their widest span, the candidates of each width are a prefix of one list.
        max_widths, order = batch.max_widths.clamp(max=max_width).sort(descending=True, stable=True)
        fits = torch.arange(int(max_widths[0]))[:, None] < max_widths  # [widths, words]
        counts, order = fits.sum(1).tolist(), order.to(batch.device)
        widths, ranks = fits.nonzero().to(batch.device).unbind(1)
        starts = order[ranks]

        to_start, to_end, to_width, to_head = self.first.weight.split(self.sizes, 1)
        as_start = at_least_float32(linear(parts.states, to_start)).index_select(0, order)
        as_end = at_least_float32(linear(parts.states, to_end))
        as_width = at_least_float32(linear(parts.widths, to_width, self.first.bias)).unbind()
        as_head = at_least_float32(linear(parts.head_values, to_head))
        shares = _last_word_shares(parts.head_logits, max_width)[starts, widths, None].split(counts)

        last = self.rest[-1]
        output = second and [
            torch.cat([getattr(own, name) for own in (last, second)]) for name in ("weight", "bias")
        ]
        scores, head = [], torch.zeros_like(as_start)
        for width, count in enumerate(counts):
            ends, as_start = order[:count] + width, as_start[:count]
            head = torch.lerp(head[:count], as_head.index_select(0, ends), shares[width])  # a running mean
            hidden = as_end.index_select(0, ends).add_(as_start).add_(as_width[width]).add_(head)
            scores.append(
                at_least_float32(linear(self.last_hidden(hidden), *output)) if output else self.finish(hidden)
            )
        grid = parts.head_logits.new_full((len(order), max_width, *scores[0].shape[1:]), -torch.inf)
        return grid.index_put((starts, widths), torch.cat(scores))


def _last_word_shares(logits: Tensor, max_width: int) -> Tensor:
    """[words, max width]: the attention that each span gives to its last word."""
    windows = nn.functional.pad(logits, (0, max_width - 1)).unfold(0, max_width, 1)
    return (windows - windows.logcumsumexp(1)).exp()
