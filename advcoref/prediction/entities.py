"""What a prediction says of each entity: its best name, and how it is mentioned."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..core.document import Document
from ..text.categories import find_kinds
from .names import Namer, spell


class EntitySummary(NamedTuple):
    name: str
    mentions: int
    names: int
    nouns: int
    pronouns: int


def summarise_entities(
    document: Document, offsets: Sequence[tuple[int, int]], language: str
) -> list[EntitySummary]:
    kinds, namer, summaries = find_kinds(document, document.mentions, language), Namer(document, language), []
    for cluster in document.clusters:
        words, counts = namer.best(namer.names(cluster)).words, Counter(map(kinds.get, cluster))
        name = spell({word: document.words[word] for word in words}, offsets)
        summaries.append(EntitySummary(name, len(cluster), counts["name"], counts["noun"], counts["pronoun"]))
    return summaries
