"""How far a model's probabilities can be trusted: their calibration, and precision against coverage."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from ..core.document import Span
from ..core.edits import with_prediction
from .calibration import Judge, LinkedDocument
from .choosing import MIN_PROBABILITY, Chooser, Options, Reading
from .confidence import RAW, Calibration, ClusterFeatures, Confidence
from .inputs import from_document
from .names import Namer

BINS = 10
MIN_PROBABILITIES = sorted({0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, MIN_PROBABILITY})


class Bin(NamedTuple):
    """The mentions whose probabilities lie in one tenth of the range."""

    lowest: float
    mentions: int
    probability: float  # their mean
    right: float  # the share that belong to their entities


class TradeOff(NamedTuple):
    """What the resolved text does at one `min_probability`."""

    min_probability: float
    replaced: int
    unjudged: int  # of those, the ones that the corpus's labels say nothing about
    precision: float | None  # the share of the others that name the right entity
    coverage: float | None  # the share of the resolvable pronouns that are replaced


@dataclass(frozen=True)
class Reliability:
    calibrated: bool
    mentions: int
    calibration_error: float | None  # the mean gap between a bin's probability and its share that is right
    raw_calibration_error: float | None
    bins: list[Bin]
    resolvable_pronouns: int  # in the third person, with a name or a noun phrase in their gold chains
    trade_offs: list[TradeOff]  # for English only

    def to_json(self) -> dict[str, Any]:
        tables: dict[str, Sequence[Bin | TradeOff]] = {"bins": self.bins, "trade_offs": self.trade_offs}
        return vars(self) | {name: [row._asdict() for row in rows] for name, rows in tables.items()}


def measure_reliability(documents: Sequence[LinkedDocument], calibration: Calibration) -> Reliability:
    judged = [example for document in documents for example in document.judged_pairs()[0]]
    bins, raw_bins = (
        _bins([(pair.probability(weights), is_right) for pair, is_right in judged])
        for weights in (calibration.entity, RAW.entity)
    )
    counts = Counter(
        event
        for document in documents
        if document.language == "en"
        for event in _events(document, calibration)
    )
    resolvable = counts[None, "resolvable"]
    trade_offs = []
    for least in MIN_PROBABILITIES if resolvable else ():
        right, wrong, unjudged, covered = (
            counts[least, name] for name in ("right", "wrong", "unjudged", "covered")
        )
        precision = right / (right + wrong) if right + wrong else None
        trade_offs.append(
            TradeOff(least, right + wrong + unjudged, unjudged, precision, covered / resolvable)
        )
    return Reliability(
        calibration is not RAW, len(judged), _error(bins), _error(raw_bins), bins, resolvable, trade_offs
    )


def _bins(outcomes: Sequence[tuple[float, bool]]) -> list[Bin]:
    groups: dict[int, list[tuple[float, bool]]] = {}
    for probability, is_right in outcomes:
        groups.setdefault(min(int(probability * BINS), BINS - 1), []).append((probability, is_right))
    return [
        Bin(number / BINS, len(group), fmean(p for p, _ in group), fmean(is_right for _, is_right in group))
        for number, group in sorted(groups.items())
    ]


def _error(bins: Sequence[Bin]) -> float | None:
    gaps = [abs(group.probability - group.right) for group in bins]
    return fmean(gaps, [group.mentions for group in bins]) if bins else None


def _events(linked: LinkedDocument, calibration: Calibration) -> Iterator[tuple[float | None, str]]:
    """One for each resolvable pronoun, and for what becomes of each replacement at each `min_probability`."""
    namer, links = Namer(linked.document, "en"), {link.mention: link for link in linked.links}
    judge = Judge(linked.document, namer, linked.singletons)
    confidences: dict[Span, Confidence] = {}
    for cluster in linked.clusters:
        confidences |= ClusterFeatures(cluster, links, namer).confidences(calibration)
    predicted = with_prediction(linked.document, linked.clusters)
    chooser = Chooser(Reading(from_document(linked.document), predicted, confidences, "en"))
    yield from [(None, "resolvable")] * len(judge.resolvable)
    for least in MIN_PROBABILITIES:
        for span, (name, _) in chooser.choose(Options(least)).items():
            assert not isinstance(name, str)
            yield (
                least,
                {True: "right", False: "wrong", None: "unjudged"}[judge.is_right(namer.name(span), name)],
            )
            if span in judge.resolvable:
                yield least, "covered"
