"""The contract of a network: from a batch to its losses and links, and its named sites."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from ..core.document import Document
from .batch import Batch, Spans
from .config import CorefConfig
from .encoder.words import WordEncoder, WordSite, WordStates
from .losses import LinkScores, coreference_loss


class Output(NamedTuple):
    """One pass of a network over a batch."""

    loss: Tensor  # the coreference loss, which adversaries raise
    links: LinkScores
    mention_loss: Tensor
    encoded: Any  # what `Network.prepare` returned

    @property
    def logits(self) -> Tensor:
        return self.links.scores


class Network(nn.Module, ABC):
    """Finds mentions and scores their links. A subclass defines the five abstract methods.

    `self.words` turns the encoder's features into a state of `self.words.state_size` for each word, so a
    network starts from those. A batch's words lie end to end, and every loss is a sum.
    """

    sites: ClassVar[tuple[str, ...]] = ("chars", "inputs", "spans")

    def __init__(self, config: CorefConfig):
        super().__init__()
        self.config = config
        self.words = WordEncoder(config)

    def prepare(self, words: WordStates) -> Any:
        """What the methods below get as `encoded`. By default the states, [words, state size]."""
        return words.states

    @abstractmethod
    def score_mentions(self, encoded: Any, batch: Batch) -> Tensor:
        """The scores that mentions are chosen by, [words, ...]. A book is scored a piece at a time."""

    @abstractmethod
    def select(self, scores: Tensor, batch: Batch) -> Spans:
        """The spans to link: at least one for each document, in text order, none repeated or crossing."""

    @abstractmethod
    def mention_loss(self, scores: Tensor, encoded: Any, batch: Batch) -> Tensor:
        """The loss that teaches `score_mentions`. No adversary acts on it."""

    @abstractmethod
    def vectors(self, encoded: Any, spans: Spans, batch: Batch) -> Tensor:
        """A vector for each span, [spans, size]. These are the `spans` site."""

    @abstractmethod
    def score_links(
        self, vectors: Tensor, spans: Spans, batch: Batch, antecedents: Tensor | None = None
    ) -> LinkScores:
        """Score each span against its candidate antecedents, from `batch.earliest_antecedents(spans)` on.

        Args:
            antecedents: [spans, candidates], the lists of an earlier call, to use in place of new ones.
        """

    def link_loss(self, links: LinkScores, batch: Batch) -> Tensor:
        """The coreference loss. By default a span is in a gold chain if its bounds are exact."""
        return coreference_loss(links, batch.gold_clusters(links.spans))

    def link_weights(self) -> dict[str, Tensor]:
        """Every trainable weight that `score_links` may read, by name."""
        named = self.named_parameters()
        return {name: w for name, w in named if w.requires_grad and not name.startswith("words.")}

    def complete(self, spans: Spans, encoded: Any, batch: Batch) -> Spans:
        """Mentions that the user gave, with whatever `select` would have added to them."""
        return spans

    def move_spans(
        self, encoded: Any, spans: Spans, vectors: Tensor, delta: Tensor, batch: Batch
    ) -> tuple[Tensor, Spans]:
        """The vectors and spans to link, once `delta` is added to the `vectors` of the selected `spans`."""
        return vectors + delta, spans

    def caveats(self, train: list[Document]) -> list[str]:
        """What a user should know of how this network reads the training documents."""
        return []

    def read_words(self, features: Tensor | None, batch: Batch) -> WordStates:
        states: WordStates = self.words(features, batch)
        return states

    def word_site(self, site: str, features: Tensor | None, batch: Batch) -> WordSite:
        """A site before the spans: its values, and the function from them to the words' states."""
        return self.words.site(site, features, batch)

    def find_mentions(self, encoded: Any, batch: Batch, train_mentions: bool = False) -> tuple[Spans, Tensor]:
        """The selected spans and the mention loss, which is 0 without `train_mentions`."""
        with torch.set_grad_enabled(train_mentions and torch.is_grad_enabled()):
            scores = self.score_mentions(encoded, batch)
        loss = self.mention_loss(scores, encoded, batch) if train_mentions else scores.new_zeros(())
        return self.select(scores.detach(), batch), loss

    def forward(self, features: Tensor | None, batch: Batch, train_mentions: bool = False) -> Output:
        """`features` are the encoder's, [words, layers, size], or None in a model that has none."""
        encoded = self.prepare(self.read_words(features, batch))
        spans, mention_loss = self.find_mentions(encoded, batch, train_mentions)
        links = self.score_links(self.vectors(encoded, spans, batch), spans, batch)
        return Output(self.link_loss(links, batch), links, mention_loss, encoded)
