"""What a prediction says of each entity: its best name, and how it is mentioned."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..core.document import Document, Span
from ..text.categories import find_kinds
from ..text.languages.english import POSSESSIVE_MARKS

LONGEST_NAME = 4  # words. A longer mention with a name at its head is a description


class EntitySummary(NamedTuple):
    name: str
    mentions: int
    names: int
    nouns: int
    pronouns: int


def summarise_entities(
    text: str, document: Document, offsets: Sequence[tuple[int, int]], language: str
) -> list[EntitySummary]:
    """Name each cluster by its fullest proper name, or else its first noun phrase or pronoun."""
    kinds, summaries = find_kinds(document, document.mentions, language), []

    def bare(span: Span) -> Span:
        is_possessive = span.end > span.start and document.words[span.end] in POSSESSIVE_MARKS
        return Span(span.start, span.end - is_possessive)

    def rank(span: Span) -> tuple[int, ...]:
        words = document.words[span.start : bare(span).end + 1]
        if kinds[span] == "name" and len(words) <= LONGEST_NAME:
            return 0, -sum(word[:1].isupper() for word in words), len(words)
        return (1 + (kinds[span] == "pronoun"),)

    for cluster in document.clusters:
        (start, end), counts = bare(min(cluster, key=rank)), Counter(map(kinds.get, cluster))
        name = " ".join(text[offsets[start][0] : offsets[end][1]].split())
        summaries.append(EntitySummary(name, len(cluster), counts["name"], counts["noun"], counts["pronoun"]))
    return summaries
