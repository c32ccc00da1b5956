"""Cuts a long document into chunks that overlap, and joins the chunks' chains by their shared mentions."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ...core.document import Clusters, Document, Span, sort_clusters


def cut_chunks(document: Document, size: int) -> Iterator[range]:
    """At most `size` words each. A chunk repeats at least the last third of the one before."""
    sentence_starts = [span.start for span in document.sentence_spans]

    def sentence_start_near(word: int, reach: int) -> int:
        start = sentence_starts[bisect_right(sentence_starts, word) - 1]
        return start if word - start <= reach else word

    start, length = 0, len(document.words)
    while start + size < length:
        stop = sentence_start_near(start + size, size // 4)
        yield range(start, stop)
        start = sentence_start_near(stop - (stop - start) // 3, size // 8)
    if length:
        yield range(start, length)


def join_chains(chunks: Iterable[Iterable[Sequence[Span]]]) -> Clusters:
    """A chain continues the earlier chain with which it shares most mentions. No mention changes chains."""
    chains: list[list[Span]] = []
    chain_of: dict[Span, int] = {}
    for chunk in chunks:
        earlier = len(chains)
        for chain in chunk:
            votes = Counter(chain_of[span] for span in chain if chain_of.get(span, earlier) < earlier)
            number = votes.most_common(1)[0][0] if votes else len(chains)
            if not votes:
                chains.append([])
            for span in chain:
                if span not in chain_of:
                    chain_of[span] = number
                    chains[number].append(span)
    return sort_clusters(chains)
