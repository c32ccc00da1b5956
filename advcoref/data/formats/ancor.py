"""ANCOR's TEI: spoken French, with stand-off mentions, their features, typed links and chains."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from xml.etree.ElementTree import Element

from ...core.document import Clusters, Document, MentionLabel, Span, TypedLink, sort_clusters
from ..faults import Faults, quoted
from ..textfile import bare_name, read_text
from .tei import TEI, XML_ID, Tei, attribute, feature_values, references

SUB_CORPORA = {"ESLO_ANCOR": "ESLO", "ESLO_CO2": "CO2", "OTG": "OTG", "UBS": "UBS"}  # by folder
# A mention's other features only repeat its words, its neighbours and its speaker.
LABELS = ("type", "GENRE", "NB", "EN", "NEW", "DEF", "GEN_REF", "GP")
WORDS = (f"{TEI}w", f"{TEI}pc")


def read_ancor(path: Path, faults: Faults) -> Document:
    """One recording, with a sentence for each speech turn. Expletives and bridging links are left out."""
    tei = Tei(read_text(path, faults), faults)
    turns, speakers, positions = _transcript(tei)
    annotation = _Annotation(tei, positions)
    return Document(
        bare_name(path),
        tuple(turns),
        annotation.clusters(),
        SUB_CORPORA.get(path.absolute().parent.name),
        speakers=tuple(speakers) if any(speakers) else None,
        turns=tuple(accumulate(map(len, turns), initial=0))[:-1],
        mention_labels=tuple(sorted(annotation.labels())),
        links=tuple(sorted(set(annotation.links()))),
    )


def _transcript(tei: Tei) -> tuple[list[tuple[str, ...]], list[str | None], dict[str, int]]:
    """The words of each turn that has any, each word's speaker, and the position of each word's id."""
    turns: list[tuple[str, ...]] = []
    speakers: list[str | None] = []
    positions: dict[str, int] = {}
    for utterance in tei.root.iter(f"{TEI}u"):
        words, speaker = [], " ".join(references(utterance, "who")) or None
        for element in _words_of(utterance):
            name, word = element.get(XML_ID), " ".join("".join(element.itertext()).split())
            if not word:
                tei.notice("dropped an empty word.", element)
                continue
            if name and positions.setdefault(name, len(speakers)) != len(speakers):
                tei.error(f"two words have the id {quoted(name)}. Rename one.", element)
            words.append(word)
            speakers.append(speaker)
        if words:
            turns.append(tuple(words))
    return turns, speakers, positions


def _words_of(utterance: Element) -> Iterator[Element]:
    """The outermost words, through any grouping. An utterance inside this one is a turn of its own."""
    waiting = utterance[::-1]
    while waiting:
        element = waiting.pop()
        if element.tag in WORDS:
            yield element
        elif element.tag != utterance.tag:
            waiting += element[::-1]


class _Annotation:
    def __init__(self, tei: Tei, positions: dict[str, int]) -> None:
        self.tei = tei
        self.structures = {structure.get(XML_ID): structure for structure in tei.root.iter(f"{TEI}fs")}
        self.mentions: dict[Span, Element] = {}
        self.spans: dict[str, Span | None] = {}  # by id; None for a mention that was dropped
        for subtype in ("mention", "mention.discontinuous"):  # a whole mention has first claim to its span
            for element in tei.groups("spanGrp", subtype):
                name = element.get(XML_ID, "")
                if name and name in self.spans:
                    tei.error(f"two mentions have the id {quoted(name)}. Rename one.", element)
                self.spans[name] = self._claim_span(element, positions)

    def _claim_span(self, element: Element, positions: dict[str, int]) -> Span | None:
        names = references(element, "from", "to", "target")
        if not names or not all(name in positions for name in names):
            missing = next((name for name in names if name not in positions), "")
            self.tei.error(f"this mention points to {quoted(missing)}, which is no word's id.", element)
            return None
        words = {positions[name] for name in names}
        span = Span(min(words), max(words))
        if span in self.mentions:
            self.tei.notice("dropped a mention that has the same first and last words as another.", element)
            return None
        if attribute(element, "target") and len(words) <= span.end - span.start:
            self.tei.notice("a discontinuous mention was read from its first word to its last.", element)
        self.mentions[span] = element
        return span

    def clusters(self) -> Clusters:
        """The file's chains, and a singleton for each mention that is in none."""
        unchained, chains = set(self.mentions), []
        for element in self.tei.groups("linkGrp", "chain"):
            spans = set(self._targets(element))
            for _ in spans - unchained:
                self.tei.notice("a mention is in two chains, and was kept in the first alone.", element)
            chains.append(spans & unchained)
            unchained -= spans
        links = list(self.tei.groups("linkGrp", "coreference"))
        if links and not chains:
            self.tei.error("has coreference links but no chains. Use ANCOR's full TEI release.", links[0])
        return sort_clusters([*chains, *({span} for span in unchained)])

    def labels(self) -> Iterator[MentionLabel]:
        for (start, end), element in self.mentions.items():
            values = self._features(element)
            yield from (MentionLabel(start, end, name, values[name]) for name in LABELS if values.get(name))

    def links(self) -> Iterator[TypedLink]:
        """The files list a link's ends in either order, so the later one is taken as the anaphor."""
        for element in self.tei.groups("linkGrp", "coreference"):
            ends, kind = sorted(set(self._targets(element))), self._features(element).get("type")
            if len(ends) == 2 and kind:
                yield TypedLink(ends[1], ends[0], kind)
            else:
                self.tei.notice("dropped a link that lacks a type or one of its two mentions.", element)

    def _targets(self, link: Element) -> Iterator[Span]:
        for name in references(link, "target"):
            if name not in self.spans:
                self.tei.error(f"this link points to {quoted(name)}, which is no mention's id.", link)
            elif span := self.spans[name]:
                yield span

    def _features(self, element: Element) -> dict[str, str]:
        for name in references(element, "ana"):
            if name in self.structures:
                return feature_values(self.structures[name])
            self.tei.notice("the features that a mention or link points to are missing.", element)
        return {}
