"""Spans as brackets on words, as in CoNLL-2012."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ...core.document import Clusters, Document, Span
from ..faults import Faults, quoted
from ..validation import describe


class Brackets:
    """Pairs each closing bracket with the latest open one of the same label."""

    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._open: dict[str, list[tuple[int, int]]] = defaultdict(list)

    def open(self, label: str, word: int, line: int) -> None:
        self._open[label].append((word, line))

    def close(self, label: str, word: int, line: int) -> Span | None:
        if not self._open[label]:
            bracket = quoted(f"{label})")
            self._faults.error(f"the bracket {bracket} closes nothing. Add its opening one.", line)
            return None
        return Span(self._open[label].pop()[0], word)

    def finish(self) -> None:
        for label, unclosed in self._open.items():
            bracket = quoted(f"({label}")
            for _, line in unclosed:
                self._faults.error(f"the bracket {bracket} is never closed in its document.", line)


def without_crossing(document: Document, faults: Faults) -> Clusters:
    """Drop each mention that crosses an earlier one of its chain, since brackets cannot show that."""
    kept = []
    for cluster in document.clusters:
        lost = set(crossing(cluster))
        kept.append(tuple(span for span in cluster if span not in lost))
        for span in sorted(lost):
            message = "dropped a mention that crosses another of its chain, which only JSON Lines can hold:"
            faults.notice(message, detail=describe(document, span))
    return tuple(kept)


def mention_brackets(document: Document, faults: Faults) -> dict[int, list[str]]:
    """The brackets on each word that has any: closing ones first, so that they read without a separator."""
    mentions = [
        (span, chain) for chain, spans in enumerate(without_crossing(document, faults)) for span in spans
    ]
    mentions.sort(key=lambda mention: _outermost_first(mention[0]))
    cells: dict[int, list[str]] = defaultdict(list)
    for (start, end), chain in reversed(mentions):
        if start != end:
            cells[end].append(f"{chain})")
    for (start, end), chain in mentions:
        cells[start].append(f"({chain})" if start == end else f"({chain}")
    return cells


def crossing(spans: Iterable[Span]) -> Iterator[Span]:
    """The spans that begin inside an earlier one and end beyond it. Without them, the rest nest."""
    ends: list[int] = []
    for span in sorted(spans, key=_outermost_first):
        while ends and ends[-1] < span.start:
            ends.pop()
        if ends and ends[-1] < span.end:
            yield span
        else:
            ends.append(span.end)


def _outermost_first(span: Span) -> tuple[int, int]:
    return span.start, -span.end
