"""The probability that a mention refers to the same thing as another mention of its cluster.

The model gives each mention a distribution over antecedents. The raw probability is the chance that links
drawn from those join the two. A calibration is a logistic regression, fitted on dev, that corrects it.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ..core.document import Cluster, Span
from ..core.errors import DataError
from ..core.files import check_version
from .grammar import ruled_out
from .links import Link
from .names import Name, Namer

FORMAT_VERSION = 1  # of a stored calibration. Raise it when a feature changes its meaning
LOOK_BACK = 30  # mentions before a pronoun's nearest phrase, through which the two may be joined

Features = dict[str, float]
Weights = Mapping[str, float]
Steps = Sequence[Sequence[tuple[int, float]]]  # each mention's antecedents in its cluster, with their shares


class Confidence(NamedTuple):
    entity: float = 1.0  # that the mention refers to what its entity's name does
    phrase: float = 1.0  # that a third-person pronoun refers to the last name or noun phrase in its cluster


class Calibration(NamedTuple):
    """The weights of the features, for each of a `Confidence`'s two probabilities."""

    entity: Weights
    phrase: Weights

    def to_json(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, **self._asdict()}


RAW = Calibration({"path": 1.0}, {"path": 1.0})  # leaves the model's probabilities as they are


def read_calibration(stored: Mapping[str, Any] | None) -> Calibration:
    """From a config's `calibration`. A model that has none gets `RAW`."""
    if stored is None:
        return RAW
    try:
        check_version(stored["format_version"], FORMAT_VERSION, "config.json's calibration")
        parts = [{name: float(weight) for name, weight in stored[part].items()} for part in RAW._fields]
        if all(math.isfinite(weight) for weights in parts for weight in weights.values()):
            return Calibration(*parts)
    except (KeyError, TypeError, ValueError, AttributeError):
        pass
    raise DataError("has a damaged calibration. Set it to null, or copy the model again.", "config.json")


class Pair(NamedTuple):
    """A mention, the name that it may refer to, and the evidence that it does."""

    mention: Name
    name: Name
    features: Features

    def probability(self, weights: Weights) -> float:
        score = sum(weights.get(name, 0.0) * value for name, value in self.features.items())
        return (1 + math.tanh(score / 2)) / 2


class Evidence:
    """The features of one cluster's pairs."""

    def __init__(self, cluster: Cluster, links: Mapping[Span, Link], namer: Namer):
        self.namer, self.names = namer, namer.names(cluster)
        self.links = [links[span] for span in cluster]
        self.places = {span: place for place, span in enumerate(cluster)}
        self.steps = [
            [(self.places[span], share) for span, share in link.candidates if span in self.places]
            for link in self.links
        ]
        self.classes = list(map(namer.pronoun_class, cluster))
        self.pronouns = Counter(filter(None, self.classes))
        for place in ruled_out(self.names, namer):
            self.steps[place] = []

    def confidences(self, calibration: Calibration) -> dict[Span, Confidence]:
        if len(self.names) == 1:  # a mention alone is its own entity
            return {self.names[0].mention: Confidence()}
        phrases = {pair.mention: pair.probability(calibration.phrase) for pair in self.phrase_pairs()}
        return {
            pair.mention.mention: Confidence(
                pair.probability(calibration.entity), phrases.get(pair.mention, 0.0)
            )
            for pair in self.entity_pairs()
        }

    def entity_pairs(self) -> Iterator[Pair]:
        """Each mention with its entity's name. The name's own pair asks whether any other mention is its."""
        everywhere = range(len(self.names))
        return self._pairs(self.namer.best(self.names), everywhere, everywhere)

    def phrase_pairs(self) -> Iterator[Pair]:
        """Each third-person pronoun with the nearest name or noun phrase."""
        nearest = self.namer.nearest_phrases(self.names)
        pronouns = (place for span, place in self.places.items() if self.namer.is_third_person(span))
        for phrase, run in groupby(pronouns, nearest.__getitem__):
            if phrase.kind != "pronoun":
                places, anchor = list(run), self.places[phrase.mention]
                window = range(max(min(anchor, places[0]) - LOOK_BACK, 0), max(anchor, places[-1]) + 1)
                yield from self._pairs(phrase, places, window)

    def _pairs(self, name: Name, places: Sequence[int], window: range) -> Iterator[Pair]:
        """`name` with the mentions at `places`, from the links among those in `window`."""
        anchor, nearby = self.places[name.mention], self.names[window.start : window.stop]
        alike = {place for place in window if _is_alike(self.names[place], name)} | {anchor}
        strict, loose = (_paths(self.steps, window, anchor, goals) for goals in ({anchor}, alike))
        distances, last = {}, self.names[min(alike)]
        for place in window:
            distances[place] = abs(self.names[place].mention.start - last.mention.start)
            last = self.names[place] if place in alike else last
        proper = [other for other in nearby if other.kind == "name"]
        shared = {
            "size": math.log(len(self.names)),
            "name score": math.tanh(self.links[anchor].mention_score / 4),
            f"named by a {name.kind}": 1.0,
            "other names": sum(not other.key & name.key for other in proper) / (len(proper) or 1),
            "mixed pronouns": 1 - max(self.pronouns.values(), default=1) / (self.pronouns.total() or 1),
        }
        for place in places:
            if place == anchor:
                surest = max((path for other, path in strict.items() if other != anchor), default=1.0)
                features = {"path": _logit(surest), "is the name": 1.0}
                features |= {f"the name's {feature}": value for feature, value in shared.items()}
            else:
                features = {
                    "path": _logit((strict if place in alike else loose)[place]),
                    "strict path": _logit(strict[place]),
                    "like the name": float(place in alike),
                    "before the name": float(place < min(alike)),
                    "distance": math.log1p(distances[place]),
                    **self._link_features(place),
                    **shared,
                }
            yield Pair(self.names[place], name, {"bias": 1.0, **features})

    def _link_features(self, place: int) -> Features:
        link, pronoun = self.links[place], self.classes[place]
        inside = sum(share for _, share in self.steps[place])
        anywhere = sum(share for _, share in link.candidates)
        kind = "he or she" if pronoun in ("male", "female") else pronoun or self.names[place].kind
        return {
            "link": _logit(inside) if place else 0.0,
            "link against rivals": _logit(inside / anywhere) if inside else 0.0,
            "score": math.tanh(link.mention_score / 4),
            "other pronouns": 1 - self.pronouns[pronoun] / self.pronouns.total() if pronoun else 0.0,
            f"is {kind}": 1.0,
        }


def _is_alike(other: Name, name: Name) -> bool:
    """As "Lee" is like "Ann Lee", or "the board" like "the board of directors"."""
    return other.kind == name.kind != "pronoun" and other.key <= name.key


def _paths(steps: Steps, window: range, anchor: int, goals: set[int]) -> dict[int, float]:
    """Each mention's chance that its links lead to one of `goals`, or meet the links from `anchor`."""
    from_anchor: dict[int, float] = {anchor: 1.0}
    for place in range(anchor, window.start, -1):
        for antecedent, share in steps[place] if place in from_anchor else ():
            from_anchor[antecedent] = from_anchor.get(antecedent, 0.0) + from_anchor[place] * share
    paths: dict[int, float] = {}
    for place in window:
        met = 1.0 if place in goals else from_anchor.get(place, 0.0)
        paths[place] = met + (1 - met) * sum(share * paths.get(other, 0.0) for other, share in steps[place])
    return paths


def _logit(share: float) -> float:
    share = min(max(share, 0.001), 0.999)
    return math.log(share / (1 - share))
