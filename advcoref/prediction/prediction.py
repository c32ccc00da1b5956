"""What `predict` returns: clusters of mentions, located by character in the text that was given."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..core.document import Cluster, Document, Span
from ..core.edits import with_prediction
from .entities import EntitySummary, summarise_entities
from .inputs import LocatedText
from .links import Link, chain_links
from .marking import Piece, cut_at_mentions
from .resolved import replace_pronouns


@dataclass(frozen=True)
class Mention:
    """`text` is `prediction.text[start:end]`."""

    start: int
    end: int
    text: str
    words: Span  # in `prediction.document`, both ends included
    antecedent: int | None = None  # the position in its cluster of the mention that it links to
    probability: float | None = None  # of that link, against every other antecedent and none

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "words": list(self.words)}


@dataclass(frozen=True)
class Prediction:
    text: str  # the input untouched, or pre-split words with a space between them
    clusters: tuple[tuple[Mention, ...], ...]
    document: Document = field(repr=False)  # the words that the model read, and the clusters by word
    offsets: Sequence[tuple[int, int]] = field(repr=False)  # each word's characters
    language: str = field(default="en", repr=False)

    @property
    def strings(self) -> list[list[str]]:
        return [[mention.text for mention in cluster] for cluster in self.clusters]

    def resolved_text(self) -> str:
        """The text with each linked third-person pronoun replaced by what it refers to. English only."""
        return replace_pronouns(self.text, self.document, self.offsets, self.language)

    def entities(self) -> list[EntitySummary]:
        """For each cluster: its best `name`, and counts of `mentions`, `names`, `nouns` and `pronouns`."""
        return summarise_entities(self.text, self.document, self.offsets, self.language)

    def pieces(self) -> Iterator[Piece]:
        """The text in order, with a mark wherever a mention opens or closes."""
        return cut_at_mentions(
            self.text, [[(mention.start, mention.end) for mention in cluster] for cluster in self.clusters]
        )

    def _repr_html_(self) -> str:
        from ..reports.highlighting import STYLE, highlight  # notebooks look for this method here

        return STYLE + highlight(self)

    def to_json(self) -> dict[str, Any]:
        clusters = [[mention.to_json() for mention in cluster] for cluster in self.clusters]
        return {"text": self.text, "clusters": clusters}


def make_prediction(
    located: LocatedText, links: list[Link], threshold: float, singletons: bool, language: str
) -> Prediction:
    if located.given is not None:  # a given mention is returned even if nothing links to it
        links = [link._replace(mention_score=math.inf) for link in links]
    chains = chain_links(links, threshold, singletons=singletons or located.given is not None)
    by_mention = {link.mention: link for link in links}
    clusters = tuple(_mentions(located, chain, by_mention) for chain in chains)
    document = with_prediction(located.document, chains)
    return Prediction(located.text, clusters, document, located.offsets, language)


def _mentions(located: LocatedText, chain: Cluster, links: dict[Span, Link]) -> tuple[Mention, ...]:
    positions: dict[Span | None, int] = {span: position for position, span in enumerate(chain)}
    mentions = []
    for span in chain:
        start, end = located.characters(span)
        antecedent = positions.get(links[span].antecedent)  # a chain's first mention has none in it
        probability = None if antecedent is None else links[span].probability
        mentions.append(Mention(start, end, located.text[start:end], span, antecedent, probability))
    return tuple(mentions)
