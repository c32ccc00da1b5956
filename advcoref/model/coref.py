"""CorefModel: documents or text in, and clusters out."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import torch

from ..core.document import Clusters, Document
from ..core.edits import excerpt
from ..core.errors import AdvcorefError
from ..network.batch import Batch
from ..prediction.inputs import Text, Words, checked_threshold, join_turns, read_inputs
from ..prediction.links import Link, chain_links
from ..prediction.prediction import make_prediction
from .feature_cache import FeatureCache, open_cache
from .inference import Mentions, link_documents
from .storage import StoredModel


class CorefModel(StoredModel):
    """The span-ranking coreference model. Load one with `from_pretrained`, and call `predict`."""

    feature_cache: FeatureCache | None = None

    def post_init(self) -> None:
        super().post_init()  # type: ignore[no-untyped-call]
        _use_one_thread_after_fork()

    def predict(
        self,
        text: Text | Iterable[Text] | None = None,
        *,
        words: Words | None = None,
        speakers: Sequence[Any] | None = None,
        mentions: Sequence[Any] | None = None,
        threshold: float | None = None,
        turns: Sequence[Any] | None = None,
    ) -> Any:
        """A `Prediction` for one text, or a list of them for a list of texts.

        Args:
            text: a string or a Document, or a list of those.
            words: in place of `text`, words that are already split: flat, or a list for each sentence.
            turns: in place of `text`, a dialogue: {"speaker": name, "text": text} or (name, text) for each.
            speakers: (start, end, name) by character for a string, and otherwise a name for each word.
            mentions: the only spans to link: (start, end) by character, or else (first word, last word).
                One that links to nothing is a cluster by itself.
            threshold: how far a link must outscore "no antecedent". By default, the model's own.
        """
        threshold = self.config.link_threshold if threshold is None else checked_threshold(threshold)
        if turns is not None:
            if not (text is words is speakers is None):
                raise AdvcorefError("Turns have their own text and speakers. Give no others beside them.")
            text, speakers = join_turns(turns)
        inputs, is_list = read_inputs(text, words, speakers, mentions, self.config.language)
        links = self.link([text.document for text in inputs], [text.given for text in inputs])
        singletons, language = self.config.singletons, self.config.language
        predictions = [
            make_prediction(text, text_links, threshold, singletons, language)
            for text, text_links in zip(inputs, links, strict=True)
        ]
        return predictions if is_list else predictions[0]

    def resolve(self, documents: Sequence[Document], threshold: float | None = None) -> list[Clusters]:
        """Each document's clusters. A higher `threshold` trades recall for precision."""
        return [self.decode(links, threshold) for links in self.link(documents)]

    @torch.no_grad()
    def link(self, documents: Sequence[Document], mentions: Mentions | None = None) -> list[list[Link]]:
        """Each document's kept spans, or its given `mentions`, with their best antecedents."""
        training = self.training
        self.train(False)
        try:
            return link_documents(self, self.make_batch, documents, mentions)
        finally:
            self.train(training)

    def decode(self, links: list[Link], threshold: float | None = None) -> Clusters:
        """One document's clusters, from its links that score above `threshold`."""
        threshold = self.config.link_threshold if threshold is None else threshold
        return chain_links(links, threshold, singletons=self.config.singletons)

    def make_batch(self, ranges: Sequence[tuple[Document, int, int]], *, cached: bool = True) -> Batch:
        """A batch of (document, first word, stop) ranges. With `cached`, any feature cache is used."""
        features = None
        if self.feature_cache and cached:
            self.feature_cache.fill([document for document, _, _ in ranges])
            features = self.feature_cache.read(ranges)
        return Batch([excerpt(*bounds) for bounds in ranges], self.device, features)

    def cache_features(self) -> None:
        """From now on keep the frozen layers' outputs on disk, where every run can use them again."""
        self.feature_cache = open_cache(self.words.transformer)


@cache
def _use_one_thread_after_fork() -> None:
    """A forked process inherits OpenMP's pool without its threads, and would wait for them for ever."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
