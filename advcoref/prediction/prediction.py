"""What `predict` returns: clusters of mentions, located by character in the text that was given."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core.document import Cluster, Document, Span
from ..core.edits import with_prediction
from .choosing import MIN_PROBABILITY, Chooser, Options
from .confidence import RAW, Calibration, Confidence, Evidence
from .entities import EntitySummary, summarise_entities
from .inputs import LocatedText
from .links import Link, chain_links
from .marking import Piece, cut_at_mentions
from .names import Namer
from .resolved import ResolvedText, resolve_text
from .speakers import follow_speakers


@dataclass(frozen=True)
class Mention:
    """`text` is `prediction.text[start:end]`."""

    start: int
    end: int
    text: str
    words: Span  # in `prediction.document`, both ends included
    antecedent: int | None = None  # the position in its cluster of the mention that it links to
    probability: float | None = None  # of that link, against every other antecedent and none. Always raw
    entity_probability: float = 1.0  # that it belongs to its entity

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "words": list(self.words)}


@dataclass(frozen=True)
class Prediction:
    text: str  # the input untouched, or pre-split words with a space between them
    clusters: tuple[tuple[Mention, ...], ...]
    document: Document = field(repr=False)  # the words that the model read, and the clusters by word
    offsets: Sequence[tuple[int, int]] = field(repr=False)  # each word's characters
    language: str = field(default="en", repr=False)
    calibrated: bool = False  # if not, `entity_probability` and the edits' probabilities are raw
    confidences: Mapping[Span, Confidence] = field(default_factory=dict, repr=False, hash=False)

    @property
    def strings(self) -> list[list[str]]:
        return [[mention.text for mention in cluster] for cluster in self.clusters]

    def resolved(
        self,
        *,
        min_probability: float = MIN_PROBABILITY,
        noun_phrases: bool = False,
        first_person: bool = False,
        brackets: bool = False,
    ) -> ResolvedText:
        """Replace third-person pronouns by what they refer to, where the model is sure. English only.

        Args:
            min_probability: how sure it must be, from 0 to 1. Lower replaces more, and errs more.
            noun_phrases: also replace phrases such as "the surgeon", if their entity has a proper name.
            first_person: also replace "I", "we" and "you".
            brackets: keep each word, and add the name after it in square brackets.

        Returns:
            The new `text`, and the `edits` that made it, with offsets in both texts.
        """
        options = Options(min_probability, noun_phrases, first_person, brackets)
        return resolve_text(
            Chooser(self.text, self.document, self.offsets, self.confidences, self.language), options
        )

    def resolved_text(self, **options: Any) -> str:
        """The text alone of `resolved`, which has the options."""
        return self.resolved(**options).text

    def entities(self) -> list[EntitySummary]:
        """Name and count each cluster's mentions.

        Returns:
            For each cluster, its best `name` and counts of `mentions`, `names`, `nouns` and `pronouns`.
        """
        return summarise_entities(self.document, self.offsets, self.language)

    def pieces(self) -> Iterator[Piece]:
        """The text in order, with a mark wherever a mention opens or closes."""
        characters = [[(mention.start, mention.end) for mention in cluster] for cluster in self.clusters]
        return cut_at_mentions(self.text, characters)

    def _repr_html_(self) -> str:
        from ..reports.highlighting import STYLE, highlight  # notebooks look for this method here

        return STYLE + highlight(self)

    def to_json(self) -> dict[str, Any]:
        """The `text`, the `clusters` with every field of their mentions, and `calibrated`, as JSON values."""
        clusters = [[mention.to_json() for mention in cluster] for cluster in self.clusters]
        return {"text": self.text, "clusters": clusters, "calibrated": self.calibrated}


class Decoding(NamedTuple):
    """The settings of a model that turn its links into a prediction."""

    threshold: float
    singletons: bool = False
    language: str = "en"
    calibration: Calibration = RAW


def make_prediction(located: LocatedText, links: list[Link], decoding: Decoding) -> Prediction:
    threshold, singletons, language, calibration = decoding
    has_mentions = located.given is not None
    if located.is_dialogue and language == "en":
        links = follow_speakers(located.document, links, threshold, add=not has_mentions)
    by_mention = {link.mention: link for link in links}
    if has_mentions:  # a given mention is returned even if nothing links to it
        links = [link._replace(mention_score=math.inf) for link in links]
    chains = chain_links(links, threshold, singletons=singletons or has_mentions)
    namer, confidences = Namer(located.document, language), dict[Span, Confidence]()
    for chain in chains:
        confidences |= Evidence(chain, by_mention, namer).confidences(calibration)
    clusters = tuple(_mentions(located, chain, by_mention, confidences) for chain in chains)
    document = with_prediction(located.document, chains)
    return Prediction(
        located.text, clusters, document, located.offsets, language, calibration is not RAW, confidences
    )


def _mentions(
    located: LocatedText, chain: Cluster, links: Mapping[Span, Link], confidences: Mapping[Span, Confidence]
) -> tuple[Mention, ...]:
    positions: dict[Span | None, int] = {span: position for position, span in enumerate(chain)}
    mentions = []
    for span in chain:
        start, end = located.characters(span)
        antecedent = positions.get(links[span].antecedent)  # a chain's first mention has none in it
        probability = None if antecedent is None else links[span].probability
        text = located.text[start:end]
        mentions.append(Mention(start, end, text, span, antecedent, probability, confidences[span].entity))
    return tuple(mentions)
