"""PreCo's `mention_clusters`: each mention is [sentence, start, end], with the end left out."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from ...core.document import Clusters, Span
from ...core.errors import DataError
from ..faults import quoted
from ..validation import as_index

FIELD = "mention_clusters"


def read_clusters(given: Any, sentences: Sequence[Sequence[str]]) -> Clusters:
    """The chains, with words counted across the document."""
    if not isinstance(given, list) or not all(isinstance(chain, list) for chain in given):
        raise DataError(f"`{FIELD}` has {quoted(given)} where a list of chains belongs.")
    openings = list(accumulate(map(len, sentences), initial=0))

    def span(mention: Any) -> Span:
        if not isinstance(mention, list) or list(map(type, mention)) != [int, int, int]:
            raise DataError(f"`{FIELD}` has {quoted(mention)} where PreCo's [sentence, start, end] belongs.")
        sentence, start, end = mention
        if not (0 <= sentence < len(sentences) and 0 <= start < end <= len(sentences[sentence])):
            raise DataError(
                f"`{FIELD}` has {mention}, which is no span of a sentence. "
                "Count sentences and their words from 0, and leave the end out."
            )
        return Span(openings[sentence] + start, openings[sentence] + end - 1)

    return tuple(tuple(map(span, chain)) for chain in as_index(given))
