"""Span vectors g = [start; end; width; head], and their mention scores."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from ..architecture import Architecture
from ..batch import Batch, Spans
from ..dropout import Dropout
from ..encoder.words import WordStates
from ..layers import Scorer, at_least_float32, embedding_table, linear, linear_layer


class SpanParts(NamedTuple):
    """All that span vectors are made of. Dropout has acted on the parts, and never acts on g itself."""

    states: Tensor  # [words, state size]
    head_values: Tensor  # [words, head size]
    head_logits: Tensor  # [words]
    widths: Tensor  # [max width, feature size]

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


class Projections(NamedTuple):
    """What each part adds to the mention scorer's first layer: [words, size], and [max width, size]."""

    starts: Tensor
    ends: Tensor
    widths: Tensor
    heads: Tensor


Finish = Callable[[Tensor], Tensor]  # from the first layer's outputs to scores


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
        to_start, to_end, to_width, to_head = self.first.weight.split(self.sizes, 1)
        terms = Projections(
            at_least_float32(linear(parts.states, to_start)),
            at_least_float32(linear(parts.states, to_end)),
            at_least_float32(linear(parts.widths, to_width, self.first.bias)),
            at_least_float32(linear(parts.head_values, to_head)),
        )
        last = self.rest[-1]
        output = second and [
            torch.cat([getattr(layer, name) for layer in (last, second)]) for name in ("weight", "bias")
        ]

        def finish(hidden: Tensor) -> Tensor:
            return (
                at_least_float32(linear(self.last_hidden(hidden), *output)) if output else self.finish(hidden)
            )

        score = _score_at_once if batch.batching.is_dense else _score_by_width
        return score(terms, parts.head_logits, batch, finish)


def _score_by_width(terms: Projections, logits: Tensor, batch: Batch, finish: Finish) -> Tensor:
    """One width at a time, and real candidates only. The head term is a running mean over widths."""
    max_width = len(terms.widths)
    # With starts sorted by their widest span, the candidates of each width are a prefix of one list.
    max_widths, order = batch.max_widths.clamp(max=max_width).sort(descending=True, stable=True)
    fits = torch.arange(int(max_widths[0]))[:, None] < max_widths  # [widths, words]
    counts, order = fits.sum(1).tolist(), order.to(batch.device)
    widths, ranks = fits.nonzero().to(batch.device).unbind(1)
    starts = order[ranks]

    as_start, as_width = terms.starts.index_select(0, order), terms.widths.unbind()
    shares = _last_word_shares(logits, max_width)[starts, widths, None].split(counts)
    scores, head = [], torch.zeros_like(as_start)
    for width, count in enumerate(counts):
        ends, as_start = order[:count] + width, as_start[:count]
        head = torch.lerp(head[:count], terms.heads.index_select(0, ends), shares[width])
        scores.append(
            finish(terms.ends.index_select(0, ends).add_(as_start).add_(as_width[width]).add_(head))
        )
    grid = logits.new_full((len(order), max_width, *scores[0].shape[1:]), -torch.inf)
    return grid.index_put((starts, widths), torch.cat(scores))


def _score_at_once(terms: Projections, logits: Tensor, batch: Batch, finish: Finish) -> Tensor:
    """Every width from every word in one call. Spans that leave their sentence are scored, then masked."""
    max_width = len(terms.widths)

    def following(rows: Tensor) -> Tensor:  # [words, size] -> [words, max width, size]
        return nn.functional.pad(rows, (0, 0, 0, max_width - 1)).unfold(0, max_width, 1).mT

    is_inside = torch.ones(max_width, max_width, dtype=torch.bool, device=batch.device).tril()
    attention = (
        following(logits[:, None]).mT.where(is_inside, -torch.inf).softmax(2)
    )  # [words, widths, words]
    hidden = terms.starts[:, None] + following(terms.ends) + terms.widths + attention @ following(terms.heads)
    scores, fits = finish(hidden), batch.candidates(max_width)
    return scores.where(fits if scores.ndim == 2 else fits[..., None], -torch.inf)


def _last_word_shares(logits: Tensor, max_width: int) -> Tensor:
    """[words, max width]: the attention that each span gives to its last word."""
    windows = nn.functional.pad(logits, (0, max_width - 1)).unfold(0, max_width, 1)
    return (windows - windows.logcumsumexp(1)).exp()
