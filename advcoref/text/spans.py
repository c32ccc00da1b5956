"""Which words and sentences some spans touch."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter

from ..core.document import Document, Entity, Span


def covered(spans: Iterable[Span | Entity]) -> set[int]:
    """The words that lie in any of the spans."""
    return {word for span in spans for word in range(span.start, span.end + 1)}


def words_in(offsets: Sequence[tuple[int, int]], start: int, end: int) -> range:
    """The words that the characters from `start` up to `end` touch. `offsets` has each word's characters."""
    first = bisect_right(offsets, start, key=itemgetter(1))
    return range(first, max(first, bisect_left(offsets, end, key=itemgetter(0))))


def sentences_holding(document: Document, spans: Iterable[Span] | None) -> list[Span]:
    """The sentences that the spans touch, or all of them for None."""
    sentences = [sentence for sentence in document.sentence_spans if sentence.start <= sentence.end]
    if spans is None:
        return sentences
    ends = [sentence.end for sentence in sentences]
    touched = {
        index for start, end in spans for index in range(bisect_left(ends, start), bisect_left(ends, end) + 1)
    }
    return [sentences[index] for index in sorted(touched)]
