"""Cuts a stream of texts into batches, so that memory does not grow with its length."""

from collections.abc import Iterable, Iterator

from ..core.errors import AdvcorefError
from ..text import pipelines, tokens
from .inputs import LocatedText

BATCH_SIZE = 256  # texts
BATCH_WORDS = 50_000  # a batch of long texts ends here
REMEMBERED_WORDS = 200_000


def batches(texts: Iterable[LocatedText], size: int) -> Iterator[list[LocatedText]]:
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
                tokens._pipeline.cache_clear()
                pipelines.load_pipeline.cache_clear()
                remembered = 0
    except AdvcorefError:
        yield batch
        raise
    if batch:
        yield batch
