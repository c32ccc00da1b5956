"""CorefModel: words -> span vectors -> kept spans -> link scores -> clusters."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ..document import Clusters, Document
from .antecedents import AntecedentScorer
from .batch import Batch, Spans
from .coarse import CoarseScorer
from .config import CorefConfig
from .decoding import Link, chain_links
from .excerpts import excerpt
from .feature_cache import FeatureCache
from .inference import Mentions, link_documents
from .losses import LinkScores, coreference_loss
from .passages import Words
from .predicting import Text, predict
from .pruning import prune
from .spans import MentionScorer, SpanEncoder, SpanParts
from .storage import StoredModel
from .words import WordEncoder


class CorefOutput(NamedTuple):
    loss: Tensor
    links: LinkScores
    candidate_scores: Tensor  # [words, max width]


class CorefModel(StoredModel):
    """The span-ranking coreference model. Load one with `from_pretrained`, and call `predict`."""

    def __init__(self, config: CorefConfig, pretrained_encoder: Any = None):
        super().__init__(config)
        architecture = config.architecture
        self.words = WordEncoder(config, pretrained_encoder)
        self.span_encoder = SpanEncoder(architecture, self.words.state_size, self.words.head_size)
        size = sum(self.span_encoder.sizes)
        self.mention_scorer = MentionScorer(architecture, self.span_encoder.sizes)
        self.coarse_scorer = CoarseScorer(architecture, size)
        self.antecedent_scorer = AntecedentScorer(architecture, size, config.genres)
        self.feature_cache: FeatureCache | None = None
        self.post_init()  # type: ignore[no-untyped-call]

    def forward(self, batch: Batch, train_mentions: bool = False) -> CorefOutput:
        parts = self.encode(batch)
        spans, candidate_scores = self.select(parts, batch, train_mentions)
        links = self.score_links(parts.vectors(spans), spans, batch)
        return CorefOutput(coreference_loss(links, batch), links, candidate_scores)

    def encode(self, batch: Batch) -> SpanParts:
        parts: SpanParts = self.span_encoder(self.words(batch))
        return parts

    def select(self, parts: SpanParts, batch: Batch, train_mentions: bool = False) -> tuple[Spans, Tensor]:
        """The kept spans, and every candidate's score. Only a mention loss needs a gradient through those."""
        with torch.set_grad_enabled(train_mentions and torch.is_grad_enabled()):
            scores = self.mention_scorer.score_all(parts, batch)
        return self.prune(scores, batch), scores

    def prune(self, candidate_scores: Tensor, batch: Batch) -> Spans:
        return prune(candidate_scores, batch, self.config.architecture)

    def score_links(
        self, vectors: Tensor, spans: Spans, batch: Batch, antecedents: Tensor | None = None
    ) -> LinkScores:
        """Everything after pruning, as a function of the kept spans' vectors: [spans, size].

        Mention scores are computed from `vectors` again, so that a perturbation reaches them too.
        """
        mention_scores = self.mention_scorer(vectors)
        horizon = batch.tensor(batch.offsets)[batch.owners[spans.starts]]
        if self.config.antecedent_reach is not None:
            horizon = horizon.maximum(spans.starts - self.config.antecedent_reach)
        earliest = torch.searchsorted(spans.starts.contiguous(), horizon)
        antecedents, coarse = self.coarse_scorer(vectors, mention_scores, earliest, antecedents)
        scores = self.antecedent_scorer(vectors, spans, batch, antecedents, coarse)
        return LinkScores(spans, mention_scores, antecedents, scores)

    def make_batch(self, ranges: Sequence[tuple[Document, int, int]]) -> Batch:
        """A batch of (document, first word, stop) ranges, with their cached features if caching is on."""
        features = None
        if self.feature_cache:
            self.feature_cache.fill([document for document, _, _ in ranges])
            features = torch.cat([self.feature_cache.read(*bounds) for bounds in ranges])
        return Batch([excerpt(*bounds) for bounds in ranges], self.device, features)

    def cache_features(self) -> None:
        """From now on keep a frozen encoder's outputs on disk, where every run can use them again."""
        if self.words.transformer and not self.words.transformer.tuned:
            self.feature_cache = FeatureCache(self.words.transformer)

    @torch.no_grad()
    def link(self, documents: Sequence[Document], mentions: Mentions | None = None) -> list[list[Link]]:
        """Each document's kept spans, or its given `mentions`, with their best antecedents."""
        training = self.training
        self.train(False)
        try:
            return link_documents(self, documents, mentions)
        finally:
            self.train(training)

    def decode(self, links: list[Link], threshold: float | None = None) -> Clusters:
        threshold = self.config.link_threshold if threshold is None else threshold
        return chain_links(links, threshold, singletons=self.config.singletons)

    def resolve(self, documents: Sequence[Document], threshold: float | None = None) -> list[Clusters]:
        """Each document's clusters. A higher `threshold` trades recall for precision."""
        return [self.decode(links, threshold) for links in self.link(documents)]

    def predict(
        self,
        text: Text | Iterable[Text] | None = None,
        *,
        words: Words | None = None,
        speakers: Sequence[Any] | None = None,
        mentions: Sequence[Any] | None = None,
        threshold: float | None = None,
    ) -> Any:
        """A `Prediction` for a string, a Document or pre-split `words`; a list of them for a list of texts.

        With a string, `mentions` are (start, end) and `speakers` are (start, end, name), by character.
        With words, `mentions` are (first word, last word), and `speakers` has a name for each word.
        Given `mentions` are the only ones linked, and one that links to nothing is a cluster by itself.
        """
        return predict(self, text, words, speakers, mentions, threshold)

    def _init_weights(self, module: nn.Module) -> None:
        """Each part initialises itself, and the default here would overwrite that."""
