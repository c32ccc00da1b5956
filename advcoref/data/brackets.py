"""Spans as brackets on words, the notation that CoNLL-2012 and CoNLL-U share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..document import Document, Span
from .faults import Faults, quoted


class Brackets:
    """Pairs each closing bracket with the latest open one of the same label."""

    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._open: dict[str, list[tuple[int, int]]] = defaultdict(list)

    def open(self, label: str, word: int, line: int) -> None:
        self._open[label].append((word, line))

    def close(self, label: str, word: int, line: int) -> Span | None:
        if not self._open[label]:
            self._faults.error(
                f"the bracket {quoted(label + ')')} closes nothing. Add its opening one.", line
            )
            return None
        return Span(self._open[label].pop()[0], word)

    def finish(self) -> None:
        for label, unclosed in self._open.items():
            for _, line in unclosed:
                self._faults.error(
                    f"the bracket {quoted('(' + label)} is never closed in its document.", line
                )


def mention_brackets(document: Document, faults: Faults, first_chain: int = 0) -> dict[int, list[str]]:
    """The brackets on each word that has any: closing ones first, so that they read without a separator."""
    mentions = [
        (span, chain)
        for chain, cluster in enumerate(document.clusters, first_chain)
        for span in _nested(cluster, faults)
    ]
    mentions.sort(key=lambda mention: (mention[0].start, -mention[0].end))
    cells: dict[int, list[str]] = defaultdict(list)
    for (start, end), chain in reversed(mentions):
        if start != end:
            cells[end].append(f"{chain})")
    for (start, end), chain in mentions:
        cells[start].append(f"({chain})" if start == end else f"({chain}")
    return cells


def _nested(cluster: Sequence[Span], faults: Faults) -> Iterator[Span]:
    """Two mentions of one chain that cross would be read back as two others."""
    ends: list[int] = []
    for span in sorted(cluster, key=lambda span: (span.start, -span.end)):
        while ends and ends[-1] < span.start:
            ends.pop()
        if ends and ends[-1] < span.end:
            faults.notice("dropped a mention that crosses another of its chain. JSON Lines would keep it.")
        else:
            ends.append(span.end)
            yield span
