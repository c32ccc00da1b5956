"""What `predict` returns: clusters of mentions, located by character in the text that was given."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..core.document import Cluster, Document, Span
from ..core.edits import excerpt, with_prediction
from ..data.formats.other_fields import other_fields
from .aliases import Aliases
from .choosing import MIN_PROBABILITY, Options, Reading
from .confidence import RAW, Calibration, ClusterFeatures, Confidence
from .highlighting import STYLE, Piece, cut_at_mentions, highlight
from .inputs import LocatedText
from .links import Link, chain_links
from .names import EntitySummary, Namer, summarise_entities
from .resolved import ResolvedText, resolve_text
from .speakers import find_speaker_mentions, join_entities


@dataclass(frozen=True)
class Mention:
    """A phrase that refers to something.

    Attributes:
        start, end, text: its characters. `text` is `prediction.text[start:end]`.
        words: its first and last word in `prediction.document`, both included.
        antecedent: the position in its cluster of the mention that it links to. None for the first.
        probability: that link's share of the softmax over all candidates and none. It is not calibrated.
        entity_probability: the calibrated probability that it belongs to its entity.
        plain_text: `text` without the markup and the broken words inside it.
    """

    start: int
    end: int
    text: str
    words: Span
    antecedent: int | None = None
    probability: float | None = None
    entity_probability: float = 1.0
    plain_text: str = ""

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "words": list(self.words)}


@dataclass(frozen=True)
class Prediction:
    """One text's chains. In a notebook it shows as a page.

    Attributes:
        text: the input untouched, or pre-split words with a space between them.
        clusters: each a tuple of `Mention`s, in text order.
        document: the words that the model read, and the clusters by word.
        offsets: each word's characters.
        calibrated: if not, `entity_probability` and the edits' probabilities are raw.
    """

    text: str
    clusters: tuple[tuple[Mention, ...], ...]
    document: Document = field(repr=False)
    offsets: Sequence[tuple[int, int]] = field(repr=False)
    reading: Reading = field(repr=False, compare=False)
    calibrated: bool = False

    @property
    def fields(self) -> Mapping[str, Any]:
        """The other columns of the text's row."""
        return self.reading.located.fields

    @property
    def strings(self) -> list[list[str]]:
        """Each cluster's mentions, as plain text."""
        return [[mention.plain_text for mention in cluster] for cluster in self.clusters]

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
            The new `text`, the `edits` that made it, with offsets in both texts, and as `parts` the new
            text of each turn or chunk.
        """
        return resolve_text(self.reading, Options(min_probability, noun_phrases, first_person, brackets))

    def resolved_text(self, **options: Any) -> str:
        """The text alone of `resolved`, which has the options."""
        return self.resolved(**options).text

    def entities(self) -> list[EntitySummary]:
        """Name and count each cluster's mentions.

        Returns:
            For each cluster, its best `name` and counts of `mentions`, `names`, `nouns` and `pronouns`.
        """
        located, document, language = self.reading.located, self.reading.document, self.reading.language
        namer = Namer(document, language, self.reading.known)
        return summarise_entities(document, located.prose.offsets, namer, language, located.first_word)

    def pieces(self) -> Iterator[Piece]:
        """The text in order, with a mark wherever a mention opens or closes."""
        characters = [[(mention.start, mention.end) for mention in cluster] for cluster in self.clusters]
        return cut_at_mentions(self.text, characters)

    def _repr_html_(self) -> str:
        return STYLE + highlight(self.pieces(), self.entities(), self.reading.language)

    def to_json(self, *, with_fields: bool = True) -> dict[str, Any]:
        """The row's `fields`, the `text`, the `clusters` of mentions and `calibrated`, as JSON values."""
        clusters = [[mention.to_json() for mention in cluster] for cluster in self.clusters]
        answer = {"text": self.text, "clusters": clusters, "calibrated": self.calibrated}
        return other_fields(self.fields if with_fields else {}, taken=answer) | answer


class Decoding(NamedTuple):
    """What turns a model's links into a prediction."""

    threshold: float
    singletons: bool = False
    language: str = "en"
    calibration: Calibration = RAW
    aliases: Aliases | None = None


def make_prediction(located: LocatedText, links: list[Link], decoding: Decoding) -> Prediction:
    threshold, singletons, language, calibration, aliases = decoding
    document, has_mentions = located.document, located.mentions is not None
    meant = known = aliases.find(document, links, add=not has_mentions) if aliases else {}
    if located.is_dialogue and language == "en":
        speakers = find_speaker_mentions(document, links, add=not has_mentions)
        if aliases:
            names = {speaker: aliases.name_of(str(speaker)) for speaker in set(speakers.values())}
            speakers = {span: names[speaker] for span, speaker in speakers.items()}
        meant = speakers | known
    if meant:
        links = join_entities(document, links, meant, threshold)
    by_mention = {link.mention: link for link in links}
    if has_mentions:  # the caller's mention is returned even if nothing links to it
        links = [link._replace(mention_score=math.inf) for link in links]
    chains = chain_links(links, threshold, singletons=singletons or has_mentions)
    namer, confidences = Namer(document, language, known), dict[Span, Confidence]()
    for chain in chains:
        confidences |= ClusterFeatures(chain, by_mention, namer).confidences(calibration)
    reading = Reading(located, with_prediction(document, chains), confidences, language, known)
    clusters = tuple(filter(None, (_mentions(reading, chain, by_mention) for chain in chains)))
    document, offsets, shift = reading.document, located.offsets, located.start
    if shift:
        document = excerpt(document, located.first_word, len(document.words))
        document = replace(document, sentences=tuple(filter(None, document.sentences)))
        offsets = tuple((start - shift, end - shift) for start, end in offsets[located.first_word :])
    return Prediction(located.text[shift:], clusters, document, offsets, reading, calibration is not RAW)


def _mentions(reading: Reading, chain: Cluster, links: Mapping[Span, Link]) -> tuple[Mention, ...]:
    """Those after the context, counted from its end."""
    located, first_word, prose = reading.located, reading.located.first_word, reading.located.prose
    spans = [span for span in chain if span.start >= first_word]
    positions: dict[Span | None, int] = {span: position for position, span in enumerate(spans)}
    mentions = []
    for span in spans:
        start, end = located.characters(span)
        text = plain = located.text[start:end]
        if (start, end) == (located.offsets[span.start][0], located.offsets[span.end][1]):
            plain = prose.text[prose.offsets[span.start][0] : prose.offsets[span.end][1]]
        antecedent = positions.get(links[span].antecedent)  # a chain's first mention has none in it
        probability = None if antecedent is None else links[span].probability
        words = Span(span.start - first_word, span.end - first_word)
        confidence = reading.confidences[span].entity
        start, end = start - located.start, end - located.start
        mentions.append(Mention(start, end, text, words, antecedent, probability, confidence, plain))
    return tuple(mentions)
