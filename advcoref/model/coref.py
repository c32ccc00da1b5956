"""CorefModel: documents or text in, and clusters out."""

import os
from collections.abc import Iterable, Iterator, Sequence, Sized
from functools import cache
from itertools import repeat
from typing import Any

import torch

from ..core.document import Clusters, Document
from ..core.edits import excerpt
from ..core.errors import AdvcorefError
from ..network.batch import Batch
from ..prediction.batches import BATCH_SIZE, batches
from ..prediction.confidence import read_calibration
from ..prediction.inputs import (
    LocatedText,
    Text,
    Words,
    checked_threshold,
    choose_source,
    is_many,
    locate,
    locate_all,
)
from ..prediction.links import Link, chain_links
from ..prediction.prediction import Decoding, Prediction, make_prediction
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
        batch_size: int | None = None,
    ) -> Any:
        """Find the clusters of mentions in one text or in many.

        Args:
            text: a string or a Document, or any iterable of those.
            words: in place of `text`, words that are already split: flat, or a list for each sentence.
            turns: in place of `text`, a dialogue: {"speaker": name, "text": text} or (name, text) for each.
            speakers: (start, end, name) by character for a string, and otherwise a name for each word.
            mentions: the only spans to link: (start, end) by character, or else (first word, last word).
                One that links to nothing is a cluster by itself.
            threshold: how far a link must outscore "no antecedent". By default, the model's own.
            batch_size: how many texts are read and run at once. By default 256, or all of a list.

        Returns:
            A `Prediction` for one text, and a list of them for a list. For an iterable that has no length,
            such as a generator or a file, an iterator that reads only one batch ahead.
        """
        if batch_size is not None and not (isinstance(batch_size, int) and batch_size > 0):
            raise AdvcorefError(f"batch_size must be a whole number above 0, not {batch_size!r}.")
        config = self.config
        threshold = config.link_threshold if threshold is None else checked_threshold(threshold)
        decoding = Decoding(
            threshold, config.singletons, config.language, read_calibration(config.calibration)
        )
        source, speakers = choose_source(text, words, turns, speakers)
        if not is_many(source):
            return next(self._predict([[locate(source, config.language, speakers, mentions)]], decoding))
        texts = locate_all(source, config.language, speakers, mentions)
        if not isinstance(source, Sized):
            return self._predict(batches(texts, batch_size or BATCH_SIZE), decoding)
        located = list(texts)  # so that a bad text is refused before the long work
        return list(self._predict(batches(located, batch_size) if batch_size else [located], decoding))

    def _predict(self, groups: Iterable[list[LocatedText]], decoding: Decoding) -> Iterator[Prediction]:
        for texts in groups:
            links = self.link([text.document for text in texts], [text.given for text in texts])
            yield from map(make_prediction, texts, links, repeat(decoding))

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
