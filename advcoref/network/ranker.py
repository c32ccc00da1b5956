"""SpanRanker: words -> span vectors -> kept spans -> link scores."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from .batch import Batch, Spans
from .config import CorefConfig
from .encoder.words import WordEncoder
from .losses import LinkScores, coreference_loss, mention_loss
from .scorers.antecedents import AntecedentScorer
from .scorers.coarse import CoarseScorer
from .scorers.markables import MarkableScorer
from .scorers.pruning import prune
from .scorers.spans import MentionScorer, SpanEncoder, SpanParts

PRETRAINED = "words.transformer.network."  # how the names of a Hugging Face encoder's weights begin


class CorefOutput(NamedTuple):
    loss: Tensor
    links: LinkScores
    candidate_scores: Tensor  # [words, max width]


class SpanRanker(PreTrainedModel):
    """The network alone. `pretrained_encoder` is used in place of a new one built from `config`."""

    config_class = CorefConfig
    config: CorefConfig
    _supports_sdpa = True

    def __init__(self, config: CorefConfig, pretrained_encoder: Any = None):
        super().__init__(config)
        architecture = config.architecture
        self.words = WordEncoder(config, pretrained_encoder)
        self.span_encoder = SpanEncoder(architecture, self.words.state_size, self.words.head_size)
        size = sum(self.span_encoder.sizes)
        self.mention_scorer = MentionScorer(architecture, self.span_encoder.sizes)
        self.coarse_scorer = CoarseScorer(architecture, size)
        self.antecedent_scorer = AntecedentScorer(architecture, size, config.genres)
        labels = config.markable_labels
        self.markable_scorer = MarkableScorer(architecture, size, labels) if labels else None
        self.post_init()  # type: ignore[no-untyped-call]

    def forward(self, batch: Batch, train_mentions: bool = False) -> CorefOutput:
        """The coreference loss, the kept spans' link scores, and every candidate's mention score."""
        parts = self.encode(batch)
        spans, candidate_scores = self.select(parts, batch, train_mentions)
        links = self.score_links(parts.vectors(spans), spans, batch)
        return CorefOutput(coreference_loss(links, batch), links, candidate_scores)

    def encode(self, batch: Batch) -> SpanParts:
        parts: SpanParts = self.span_encoder(self.words(batch))
        return parts

    def select(self, parts: SpanParts, batch: Batch, train_mentions: bool = False) -> tuple[Spans, Tensor]:
        """The kept spans, and all candidates' scores, [words, max width], with a gradient if asked."""
        with torch.set_grad_enabled(train_mentions and torch.is_grad_enabled()):
            scores = self.mention_scorer.score_all(parts, batch)
        return self.prune(scores, batch), scores

    def select_for_training(
        self, parts: SpanParts, batch: Batch, train_mentions: bool
    ) -> tuple[Spans, Tensor]:
        """The kept spans, and the loss on mentions and markables, which is 0 without `train_mentions`."""
        if not (train_mentions and self.markable_scorer):
            spans, scores = self.select(parts, batch, train_mentions)
            return spans, mention_loss(scores, batch) if train_mentions else scores.new_zeros(())
        scores, as_markables = self.mention_scorer.score_all(
            parts, batch, self.markable_scorer.is_markable
        ).unbind(2)
        return self.prune(scores, batch), mention_loss(scores, batch) + self.markable_scorer(
            as_markables, parts, batch
        )

    def prune(self, candidate_scores: Tensor, batch: Batch) -> Spans:
        return prune(candidate_scores, batch, self.config.architecture)

    def score_links(
        self, vectors: Tensor, spans: Spans, batch: Batch, antecedents: Tensor | None = None
    ) -> LinkScores:
        """Score each kept span against its candidate antecedents.

        Args:
            vectors: [spans, size]. Mention scores are computed from them again, so a perturbation counts.
            antecedents: [spans, antecedents], lists to use in place of the coarse scorer's own choice.
        """
        mention_scores = self.mention_scorer(vectors)
        earliest = self.earliest_antecedents(spans, batch)
        antecedents, coarse = self.coarse_scorer(vectors, mention_scores, earliest, antecedents)
        scores = self.antecedent_scorer(vectors, spans, batch, antecedents, coarse)
        return LinkScores(spans, mention_scores, antecedents, scores)

    def earliest_antecedents(self, spans: Spans, batch: Batch) -> Tensor:
        """[spans]: the position of the first span that each may link to, in its document and within reach."""
        horizon = batch.tensor(batch.offsets)[batch.document_index[spans.starts]]
        if self.config.antecedent_reach is not None:
            horizon = horizon.maximum(spans.starts - self.config.antecedent_reach)
        return torch.searchsorted(spans.starts.contiguous(), horizon)

    def link_weights(self) -> dict[str, Tensor]:
        """The trainable weights that `score_links` reads, by name."""
        scorers = ("mention_scorer", "coarse_scorer", "antecedent_scorer")
        named = (entry for name in scorers for entry in self.get_submodule(name).named_parameters(name))
        return {name: weight for name, weight in named if weight.requires_grad}

    def _init_weights(self, module: nn.Module) -> None:
        """Each part initialises itself, and the default here would overwrite that."""

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Any:
        """`.half()` and its like convert the pretrained encoder alone. The small rest needs float32."""
        named = (*self.named_parameters(), *self.named_buffers())
        exempt = {id(tensor) for name, tensor in named if not name.startswith(PRETRAINED)}

        def convert(tensor: Tensor) -> Tensor:
            converted = fn(tensor)
            is_halved = converted.dtype in (torch.float16, torch.bfloat16) and id(tensor) in exempt
            return tensor.to(converted.device) if is_halved else converted

        return super()._apply(convert, recurse)  # type: ignore[no-untyped-call]
