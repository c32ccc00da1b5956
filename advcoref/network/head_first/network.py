"""Words -> head words -> their bounds -> span vectors -> link scores."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...core.document import Document
from ..batch import Batch, Spans, send
from ..config import CorefConfig
from ..dropout import Dropout, dropout
from ..layers import Linear, Scorer, at_least_float32
from ..linking.pair_features import DISTANCE_BUCKETS, distance_buckets
from ..linking.ranker import AntecedentRanker
from ..losses import NO_LABEL, LinkScores, coreference_loss, masked_binary_loss
from ..selection import quotas, without_conflicts
from .bounds import NEVER, BoundsScorer
from .heads import AFTER, BEFORE, is_reachable, label_heads

# Of the losses on heading a chain's mention, on a markable's type, and on the bounds of each.
HEAD_WEIGHT, TYPE_WEIGHT, BOUNDS_WEIGHT, MARKABLE_BOUNDS_WEIGHT = 0.5, 0.3, 0.5, 0.25


class Encoded(NamedTuple):
    states: Tensor  # [words, state size]
    logits: Tensor  # [words, 2 + types]: heads a chain's mention; heads a markable; its type


class Labels(NamedTuple):
    chains: Tensor  # [words]: the chain of the mention that each word heads, or 0
    types: Tensor  # [words]: the type of the markable that it heads, or NO_LABEL
    is_markable: Tensor  # [words]: 1 if it heads one, 0 if not, and NO_LABEL in a document that has none
    bounded: Spans  # the mentions and markables that can be reached from their heads


class HeadFirst(AntecedentRanker):
    """Finds mentions by their head words (Dobrovolskii, 2021), bounds them, and links the spans."""

    def __init__(self, config: CorefConfig):
        super().__init__(config)
        architecture, size = config.architecture, self.words.state_size
        self.types = {name: n for n, name in enumerate((config.markable_labels or {}).get("type", ()))}
        self.word_scorer = nn.Sequential(
            Linear(size, architecture.ffnn_size),
            nn.ReLU(),
            Linear(architecture.ffnn_size, 2 + len(self.types)),
        )
        self.bounds_scorer = BoundsScorer(size)
        self.from_bounds = Linear(2 * size, size)
        self.widths = nn.Parameter(0.1 * torch.randn(DISTANCE_BUCKETS, size))
        self.dropout = Dropout(architecture.dropout)
        self.add_link_scorers(
            Scorer(2 * size, architecture.ffnn_size, architecture.ffnn_depth, architecture.dropout),
            by_heads=True,
        )

    def prepare(self, words: tuple[Tensor, Tensor]) -> Encoded:
        states, _ = words
        return Encoded(states, at_least_float32(self.word_scorer(self.dropout(states))))

    @torch.no_grad()
    def score_mentions(self, encoded: Encoded, batch: Batch) -> Tensor:
        """[words, 1 + BEFORE + 1 + AFTER + 1]: each word's score as a head, and then its bounds' scores."""
        as_head = encoded.logits[:, :1]
        table = as_head.new_zeros(len(as_head), BEFORE + AFTER + 2)
        # An ensemble's members may prefer other heads, so only training can skip the rest.
        is_alone = self.training and not self.config.members
        heads = self._best_heads(as_head[:, 0], batch) if is_alone else batch.tensor(range(len(as_head)))
        table[heads] = torch.cat(self.bounds_scorer(encoded.states, heads, batch), 1)
        return torch.cat([as_head, table], 1)

    def select(self, scores: Tensor, batch: Batch) -> Spans:
        heads = self._best_heads(scores[:, 0], batch)
        as_head, firsts, lasts = scores[heads].split([1, BEFORE + 1, AFTER + 1], 1)
        # A score that is not a number must not take a span out of its sentence.
        first, last = (side.nan_to_num(NEVER / 2).argmax(1) for side in (firsts, lasts))
        starts, ends = heads - BEFORE + first, heads + last
        order = ((starts * len(scores) + ends) * (BEFORE + 1) + heads - starts).argsort()
        spans = Spans(starts, ends, BEFORE + AFTER + 1, heads, as_head[:, 0]).take(order)
        # Training learns by heads, so there two heads may share a span, and its shapes stay known.
        return spans if self.training else without_conflicts(spans, batch)

    def _best_heads(self, scores: Tensor, batch: Batch) -> Tensor:
        counts = quotas(batch, self.config.architecture)
        return torch.cat(
            [
                first + scores[first:stop].topk(min(count, stop - first)).indices
                for (first, stop), count in zip(pairwise(batch.offsets), counts, strict=True)
            ]
        )

    def complete(self, spans: Spans, encoded: Encoded, batch: Batch) -> Spans:
        """A given mention's head is the word of it that is likeliest to head a phrase with those bounds."""
        table, (words, is_inside) = self.score_mentions(encoded, batch), spans.words()
        as_head, firsts, lasts = table.split([1, BEFORE + 1, AFTER + 1], 1)
        before, after = words - spans.starts[:, None], spans.ends[:, None] - words
        likelihoods = (
            nn.functional.logsigmoid(as_head[words, 0])
            + firsts.log_softmax(1)[words, (BEFORE - before).clamp(min=0)]
            + lasts.log_softmax(1)[words, after.clamp(max=AFTER)]
        )
        best = likelihoods.where(is_inside, -torch.inf).argmax(1, keepdim=True)
        heads = words.gather(1, best)[:, 0]
        return spans._replace(heads=heads, scores=as_head[heads, 0])

    def vectors(self, encoded: Encoded, spans: Spans, batch: Batch) -> Tensor:
        """[head; projection of (first word; last word) + width]."""
        assert spans.heads is not None
        head, first, last = (encoded.states.index_select(0, at) for at in (spans.heads, *spans[:2]))
        bounds = at_least_float32(self.from_bounds(self.dropout(torch.cat([first, last], 1))))
        return torch.cat([head, bounds + self.widths[distance_buckets(spans.ends - spans.starts)]], 1)

    def link_loss(self, links: LinkScores, batch: Batch) -> Tensor:
        """A span is in the chain of the mention that its head heads, whatever bounds it has predicted."""
        return coreference_loss(links, self._labels(batch).chains[links.spans.heads])

    def mention_loss(self, scores: Tensor, encoded: Encoded, batch: Batch) -> Tensor:
        labels, (states, logits) = self._labels(batch), encoded
        is_mention = labels.chains > 0
        loss = HEAD_WEIGHT * masked_binary_loss(logits[:, 0], is_mention, torch.ones_like(is_mention))
        loss = loss + masked_binary_loss(logits[:, 1], labels.is_markable > 0, labels.is_markable != NO_LABEL)
        if self.types:
            loss = loss + TYPE_WEIGHT * cross_entropy(logits[:, 2:], labels.types, reduction="sum")

        starts, ends, _, heads, _ = labels.bounded
        assert heads is not None
        dropped = dropout(states, self.dropout.rate / 2, self.training)
        firsts, lasts = self.bounds_scorer(dropped, heads, batch)
        misses = cross_entropy(firsts, starts - heads + BEFORE, reduction="none")
        misses = misses + cross_entropy(lasts, ends - heads, reduction="none")
        return loss + (torch.where(is_mention[heads], BOUNDS_WEIGHT, MARKABLE_BOUNDS_WEIGHT) * misses).sum()

    def caveats(self, train: list[Document]) -> list[str]:
        total = sum(len(document.mentions) for document in train)
        headed = [
            is_reachable(head, label.span, document)
            for document in train
            for head, label in label_heads(document, self.config.language).items()
            if label.chain
        ]
        shared, beyond = total - len(headed), headed.count(False)
        by_rule = sum(not any(word.head is not None for word in text.syntax or ()) for text in train)
        notes = [f"{by_rule:,} training documents have no trees, so a rule gives their mentions' heads."]
        counts = (
            f"Of {total:,} training mentions, {shared:,} share their head with a wider one, and {beyond:,} "
            "reach beyond the bounds or the sentence of theirs. This network cannot predict those."
        )
        return notes * bool(by_rule) + [counts] * bool(shared or beyond)

    def _labels(self, batch: Batch) -> Labels:
        if self not in batch.labels:
            batch.labels[self] = self._read_labels(batch)
        labels: Labels = batch.labels[self]
        return labels

    def _read_labels(self, batch: Batch) -> Labels:
        rows: list[tuple[int, int, int]] = []
        bounded, chains_before = [], 0
        for offset, document in zip(batch.offsets, batch.documents, strict=False):
            unlabelled = NO_LABEL if document.markables is None or not self.types else 0
            rows += [(0, NO_LABEL, unlabelled)] * len(document.words)
            for head, (span, chain, name) in label_heads(document, self.config.language).items():
                if is_markable := name is not None and bool(self.types):
                    rows[offset + head] = (0, self.types.get(name or "", NO_LABEL), 1)
                rows[offset + head] = (chain and chains_before + chain, *rows[offset + head][1:])
                if (chain or is_markable) and is_reachable(head, span, document):
                    bounded.append((offset + span.start, offset + span.end, offset + head))
            chains_before += len(document.clusters)
        starts, ends, heads = send(torch.tensor(bounded, dtype=torch.long).view(-1, 3), batch.device).unbind(
            1
        )
        chains, types, markables = send(torch.tensor(rows), batch.device).unbind(1)
        return Labels(chains, types, markables, Spans(starts, ends, 0, heads))
