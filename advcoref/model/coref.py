"""CorefModel: documents or text in, and clusters out."""

import os
from collections.abc import Sequence
from functools import cache, partial

import torch

from ..core.document import Clusters, Document
from ..core.edits import excerpt
from ..network.batch import Batch
from ..prediction.cleaning import link_cleaned
from ..prediction.links import Link, chain_links
from .feature_cache import FeatureCache, open_cache
from .inference import Mentions, link_documents
from .predicting import Predictor
from .storage import StoredModel


class CorefModel(StoredModel, Predictor):
    """A coreference model. Load one with `from_pretrained`, and call `predict`."""

    feature_cache: FeatureCache | None = None

    def post_init(self) -> None:
        super().post_init()  # type: ignore[no-untyped-call]
        _use_one_thread_after_fork()

    def resolve(self, documents: Sequence[Document], threshold: float | None = None) -> list[Clusters]:
        """Predict clusters by word, as `evaluate` scores them. This makes the model a resolver.

        Args:
            documents: their words, sentences, speakers and genre are read.
            threshold: as in `predict`. A higher one trades recall for precision.

        Returns:
            Each document's clusters of (first word, last word).
        """
        return [self.decode(links, threshold) for links in self.link(documents)]

    @torch.no_grad()
    def link(self, documents: Sequence[Document], mentions: Mentions | None = None) -> list[list[Link]]:
        """Each document's kept spans, or its given `mentions`, with their best antecedents."""
        training = self.training
        self.train(False)
        try:
            return link_cleaned(partial(link_documents, self, self.make_batch), documents, mentions)
        finally:
            self.train(training)

    def decode(self, links: list[Link], threshold: float | None = None) -> Clusters:
        """One document's clusters, from its links that score above `threshold`."""
        threshold = self.config.link_threshold if threshold is None else threshold
        return chain_links(links, threshold, singletons=self.config.singletons)

    def make_batch(self, ranges: Sequence[tuple[Document, int, int]], *, cached: bool = True) -> Batch:
        """A batch of (document, first word, stop) ranges. With `cached`, any feature cache is used."""
        if encoder := self.encoder:
            texts = {id(text): text for text, _, _ in ranges}  # the pieces of a book share theirs
            texts = {key: encoder.recased(text) for key, text in texts.items()}
            ranges = [(texts[id(text)], start, stop) for text, start, stop in ranges]
        features = None
        if self.feature_cache and cached:
            self.feature_cache.fill([document for document, _, _ in ranges])
            features = self.feature_cache.read(ranges)
        return Batch(
            [excerpt(*bounds) for bounds in ranges], self.device, features, self.config.antecedent_reach
        )

    def merge_adapters(self) -> dict[str, torch.Tensor]:
        """Add any LoRA adapters to the encoder's weights, and return them by name."""
        return self.encoder.merge_adapters() if self.encoder else {}

    def cache_features(self) -> None:
        """From now on keep the frozen layers' outputs on disk, where every run can use them again."""
        self.feature_cache = open_cache(self.encoder)


@cache
def _use_one_thread_after_fork() -> None:
    """A forked process inherits OpenMP's pool without its threads, and would wait for them for ever."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
