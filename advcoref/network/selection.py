"""How many spans a document keeps, and which: the best of which no two cross."""

from collections.abc import Iterable, Iterator

from .architecture import Architecture
from .batch import Batch, Spans


def quotas(batch: Batch, architecture: Architecture) -> list[int]:
    return [
        max(int(architecture.span_ratio * len(document.words)), architecture.min_spans)
        for document in batch.documents
    ]


def without_crossings(ranked: Iterable[tuple[int, int]], words: int) -> Iterator[tuple[int, int]]:
    """Of the `ranked` spans over so many `words`, those that cross no better one that is kept."""
    # Among the spans kept so far: the furthest end from each start, and the earliest start to each end.
    furthest_end, earliest_start = list(range(words)), list(range(words))
    for start, end in ranked:
        if start == end or (
            max(furthest_end[start + 1 : end + 1]) <= end and min(earliest_start[start:end]) >= start
        ):
            furthest_end[start] = max(furthest_end[start], end)
            earliest_start[end] = min(earliest_start[end], start)
            yield start, end


def without_conflicts(spans: Spans, batch: Batch) -> Spans:
    """`spans`, less those that repeat or cross one with a higher score. It waits for the device."""
    assert spans.scores is not None
    bounds = list(zip(spans.starts.tolist(), spans.ends.tolist(), strict=True))
    best: dict[tuple[int, int], int] = {}
    for position in spans.scores.argsort(descending=True, stable=True).tolist():
        best.setdefault(bounds[position], position)
    return spans.take(batch.tensor(sorted(best[span] for span in without_crossings(best, len(batch.words)))))
