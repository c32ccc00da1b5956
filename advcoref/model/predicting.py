"""`predict`: from text as users have it to predictions, for whatever can link documents."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import repeat
from typing import Any

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..network.config import CorefConfig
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
from ..prediction.links import Link
from ..prediction.prediction import Decoding, Prediction, make_prediction
from .inference import Mentions


class Predictor:
    """The part of `CorefModel` that reads text."""

    config: CorefConfig

    def link(self, documents: Sequence[Document], mentions: Mentions | None = None) -> list[list[Link]]:
        raise NotImplementedError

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
