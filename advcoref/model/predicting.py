"""`predict`: from text as users have it to predictions, for whatever can link documents."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from itertools import repeat
from typing import Any

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..network.config import CorefConfig
from ..prediction.aliases import Aliases
from ..prediction.confidence import read_calibration
from ..prediction.inputs import LocatedText, Words, checked_markup, choose_source, locate
from ..prediction.links import Link
from ..prediction.prediction import Decoding, Prediction, make_prediction
from ..prediction.rows import as_items, read_rows
from ..text.pipelines import load_pipeline
from ..text.tokens import forget_words
from .inference import Mentions

BATCH_SIZE = 256  # texts
BATCH_WORDS = 50_000  # a batch of long texts ends here
REMEMBERED_WORDS = 200_000


class Predictor:
    """The part of `CorefModel` that reads text."""

    config: CorefConfig

    def link(self, documents: Sequence[Document], mentions: Mentions | None = None) -> list[list[Link]]:
        raise NotImplementedError

    def predict(
        self,
        text: Any = None,
        *,
        words: Words | None = None,
        turns: Sequence[Any] | None = None,
        chunks: Sequence[Any] | None = None,
        context: Any = None,
        speakers: Sequence[Any] | None = None,
        mentions: Sequence[Any] | None = None,
        names: Mapping[str, Any] | Iterable[str] | None = None,
        markup: str = "auto",
        text_column: str | None = None,
        threshold: float | None = None,
        batch_size: int | None = None,
    ) -> Any:
        """Find the clusters of mentions in one text or in many.

        For many texts, `chunks`, `context`, `speakers` and `mentions` have an item, or None, for each.

        Args:
            text: a string or a Document, any iterable of those, or a table with a text in each row: a
                DataFrame, a Dataset, a dict of columns or an iterable of dicts.
            words: in place of `text`, words that are already split: flat, or a list for each sentence.
            turns: in place of `text`, a dialogue. Each turn is {"role": ..., "content": ...},
                {"speaker": ..., "text": ...} or (speaker, text).
            chunks: where to cut the resolved text into `parts`: (start, end) by character, or the strings
                that `text` was cut into. Without `text`, those strings are the text.
            context: earlier text or turns, which are read but not returned.
            speakers: (start, end, name) by character for a string, and otherwise a name for each word.
            mentions: the only spans to link: (start, end) by character, or else (first word, last word).
                One that links to nothing is a cluster by itself.
            names: known entities, as {name: aliases} or a list of names. Each gets one chain and that name.
            markup: `html`, `markdown` or `none`. By default each text's own content decides.
            text_column: a table's column of texts. By default `text`, or else the only one that holds prose.
            threshold: how far a link must outscore "no antecedent". By default, the model's own.
            batch_size: how many texts are read and run at once. By default 256, or all of a list.

        Returns:
            A `Prediction` for one text, and a list of them for a list or a table. For an iterable that has
            no length, such as a generator or a file, an iterator that reads only one batch ahead.
        """
        if batch_size is not None and not (isinstance(batch_size, int) and batch_size > 0):
            raise AdvcorefError(f"batch_size must be a whole number above 0, not {batch_size!r}.")
        if threshold is not None and not math.isfinite(threshold):
            raise AdvcorefError(f"The threshold must be a finite number, not {threshold}.")
        config, markup = self.config, checked_markup(markup)
        decoding = Decoding(
            config.link_threshold if threshold is None else threshold,
            config.singletons,
            config.language,
            read_calibration(config.calibration),
            None if names is None else Aliases(names, config.language),
        )
        source, chunks = choose_source(text, words, turns, chunks)
        items, is_one = as_items(source, text_column)
        details = {"speakers": speakers, "mentions": mentions, "context": context, "chunks": chunks}
        per_text = {
            name: repeat(value) if is_one else _per_text(value, name, items)
            for name, value in details.items()
        }

        def texts() -> Iterator[LocatedText]:
            for position, (source, fields) in enumerate(read_rows(items, text_column)):
                try:
                    arguments = {name: next(values) for name, values in per_text.items()}
                    located = locate(source, config.language, markup=markup, **arguments)
                except AdvcorefError as error:
                    if is_one:
                        raise
                    raise AdvcorefError(f"At position {position} of the texts: {error}") from error
                yield replace(located, fields=fields) if fields else located

        if not isinstance(items, Sized):
            return self._predict(_batches(texts(), batch_size or BATCH_SIZE), decoding)
        located = list(texts())  # so that a bad text is refused before the long work
        batches = _batches(located, batch_size) if batch_size else [located]
        predictions = list(self._predict(batches, decoding))
        return predictions[0] if is_one else predictions

    def _predict(self, groups: Iterable[list[LocatedText]], decoding: Decoding) -> Iterator[Prediction]:
        for texts in groups:
            links = self.link([text.for_network for text in texts], [text.mentions for text in texts])
            yield from map(make_prediction, texts, links, repeat(decoding))


def _per_text(values: Iterable[Any] | None, name: str, texts: Iterable[Any]) -> Iterator[Any]:
    if isinstance(values, str):
        raise AdvcorefError(f"For many texts, give {name} as a list with an item for each.")
    if isinstance(values, Sized) and isinstance(texts, Sized) and len(values) != len(texts):
        raise AdvcorefError(f"Got {len(texts)} texts and {len(values)} lists of {name}. Give one a text.")
    yield from repeat(None) if values is None else values
    raise AdvcorefError(f"The lists of {name} have run out. Give one a text.")


def _batches(texts: Iterable[LocatedText], size: int) -> Iterator[list[LocatedText]]:
    """If a text cannot be read, the texts before it are yielded before the error is raised."""
    batch, words, remembered = list[LocatedText](), 0, 0
    try:
        for text in texts:
            batch.append(text)
            words += len(text.offsets)
            if len(batch) == size or words >= BATCH_WORDS:
                yield batch
                batch, words, remembered = [], 0, remembered + words
            if remembered >= REMEMBERED_WORDS:  # a spaCy pipeline keeps every word that it has seen
                forget_words()
                load_pipeline.cache_clear()
                remembered = 0
    except AdvcorefError:
        yield batch
        raise
    if batch:
        yield batch
