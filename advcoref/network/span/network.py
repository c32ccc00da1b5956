"""Words -> every span's mention score -> the kept spans' vectors -> link scores."""

import torch
from torch import Tensor

from ..batch import Batch, Spans
from ..config import CorefConfig
from ..encoder.words import WordStates
from ..linking.ranker import AntecedentRanker
from ..losses import masked_binary_loss
from .markables import MarkableScorer
from .pruning import prune
from .vectors import MentionScorer, SpanEncoder, SpanParts


class SpanNetwork(AntecedentRanker):
    """Scores every span, and links the best (Lee et al., 2018). This is the paper's model."""

    mention_scorer: MentionScorer

    def __init__(self, config: CorefConfig):
        super().__init__(config)
        architecture, labels = config.architecture, config.markable_labels
        self.span_encoder = SpanEncoder(architecture, self.words.state_size, self.words.head_size)
        sizes = self.span_encoder.sizes
        self.add_link_scorers(MentionScorer(architecture, sizes))
        self.markable_scorer = MarkableScorer(architecture, sum(sizes), labels) if labels else None

    def prepare(self, words: WordStates) -> SpanParts:
        parts: SpanParts = self.span_encoder(words)
        return parts

    def score_mentions(self, encoded: SpanParts, batch: Batch) -> Tensor:
        """[words, max width, 1], or -inf past the sentence. Training adds each one's score as a markable."""
        if self.markable_scorer and torch.is_grad_enabled():
            return self.mention_scorer.score_all(encoded, batch, self.markable_scorer.is_markable)
        return self.mention_scorer.score_all(encoded, batch)[..., None]

    def select(self, scores: Tensor, batch: Batch) -> Spans:
        return prune(scores[..., 0], batch, self.config.architecture, on_host=not self.training)

    def mention_loss(self, scores: Tensor, encoded: SpanParts, batch: Batch) -> Tensor:
        as_mentions, *as_markables = scores.unbind(2)
        words, max_width = as_mentions.shape
        starts = torch.arange(words, device=batch.device)[:, None]
        ends = (starts + torch.arange(max_width, device=batch.device)).clamp(max=words - 1)
        is_gold = batch.gold_clusters(Spans(starts, ends)) > 0
        loss = masked_binary_loss(as_mentions, is_gold, as_mentions != -torch.inf)
        if self.markable_scorer and as_markables:
            loss = loss + self.markable_scorer(as_markables[0], encoded, batch)
        return loss

    def vectors(self, encoded: SpanParts, spans: Spans, batch: Batch) -> Tensor:
        return encoded.vectors(spans)

    def move_spans(
        self, encoded: SpanParts, spans: Spans, vectors: Tensor, delta: Tensor, batch: Batch
    ) -> tuple[Tensor, Spans]:
        """The perturbation changes mention scores too, so the spans are pruned again."""
        cells = (spans.starts, spans.ends - spans.starts)
        with torch.no_grad():
            scores = self.mention_scorer.score_all(encoded, batch)
            scores[cells] = self.mention_scorer(vectors + delta)
        kept = self.select(scores[..., None], batch)
        # A span that only this pass keeps has no row, and is not perturbed.
        row_of = torch.full_like(scores, len(delta), dtype=torch.long)
        row_of[cells] = torch.arange(len(delta), device=delta.device)
        shifts = torch.nn.functional.pad(delta, (0, 0, 0, 1))[row_of[kept.starts, kept.ends - kept.starts]]
        return encoded.vectors(kept) + shifts, kept
