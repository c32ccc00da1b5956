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
from ..text.languages import english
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
    """A mention, the name that it may refer to, and the features that tell whether it does."""

    mention: Name
    name: Name
    features: Features

    def probability(self, weights: Weights) -> float:
        score = sum(weights.get(name, 0.0) * value for name, value in self.features.items())
        return (1 + math.tanh(score / 2)) / 2


class ClusterFeatures:
    """The features of one cluster's pairs."""

    def __init__(self, cluster: Cluster, links: Mapping[Span, Link], namer: Namer):
        self.namer, self.names = namer, namer.names(cluster)
        self.links = [links[span] for span in cluster]
        self.positions = {span: at for at, span in enumerate(cluster)}
        self.steps = [
            [(self.positions[span], share) for span, share in link.candidates if span in self.positions]
            for link in self.links
        ]
        self.classes = list(map(namer.pronoun_class, cluster))
        self.pronouns = Counter(filter(None, self.classes))
        for at in _ruled_out(self.names, namer):
            self.steps[at] = []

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
        pronouns = (at for span, at in self.positions.items() if self.namer.is_third_person(span))
        for phrase, run in groupby(pronouns, nearest.__getitem__):
            if phrase.kind != "pronoun":
                positions, anchor = list(run), self.positions[phrase.mention]
                window = range(max(min(anchor, positions[0]) - LOOK_BACK, 0), max(anchor, positions[-1]) + 1)
                yield from self._pairs(phrase, positions, window)

    def _pairs(self, name: Name, positions: Sequence[int], window: range) -> Iterator[Pair]:
        """`name` with the mentions at `positions`, from the links among those in `window`."""
        anchor, nearby = self.positions[name.mention], self.names[window.start : window.stop]
        alike = {at for at in window if _is_alike(self.names[at], name)} | {anchor}
        strict, loose = (_paths(self.steps, window, anchor, goals) for goals in ({anchor}, alike))
        distances, last = {}, self.names[min(alike)]
        for at in window:
            distances[at] = abs(self.names[at].mention.start - last.mention.start)
            last = self.names[at] if at in alike else last
        proper = [other for other in nearby if other.kind == "name"]
        shared = {
            "size": math.log(len(self.names)),
            "name score": math.tanh(self.links[anchor].mention_score / 4),
            f"named by a {name.kind}": 1.0,
            "other names": sum(not other.key & name.key for other in proper) / (len(proper) or 1),
            "mixed pronouns": 1 - max(self.pronouns.values(), default=1) / (self.pronouns.total() or 1),
        }
        for at in positions:
            if at == anchor:
                surest = max((path for other, path in strict.items() if other != anchor), default=1.0)
                features = {"path": _logit(surest), "is the name": 1.0}
                features |= {f"the name's {feature}": value for feature, value in shared.items()}
            else:
                features = {
                    "path": _logit((strict if at in alike else loose)[at]),
                    "strict path": _logit(strict[at]),
                    "like the name": float(at in alike),
                    "before the name": float(at < min(alike)),
                    "distance": math.log1p(distances[at]),
                    **self._link_features(at),
                    **shared,
                }
            yield Pair(self.names[at], name, {"bias": 1.0, **features})

    def _link_features(self, at: int) -> Features:
        link, pronoun = self.links[at], self.classes[at]
        inside = sum(share for _, share in self.steps[at])
        anywhere = sum(share for _, share in link.candidates)
        kind = "he or she" if pronoun in ("male", "female") else pronoun or self.names[at].kind
        return {
            "link": _logit(inside) if at else 0.0,
            "link against rivals": _logit(inside / anywhere) if inside else 0.0,
            "score": math.tanh(link.mention_score / 4),
            "other pronouns": 1 - self.pronouns[pronoun] / self.pronouns.total() if pronoun else 0.0,
            f"is {kind}": 1.0,
        }


def _ruled_out(names: Sequence[Name], namer: Namer) -> Iterator[int]:
    """The positions of the pronouns that English grammar forbids in the cluster of these mentions."""
    genders: dict[frozenset[str], str] = {}  # of each name, from the first pronoun after it
    for at, (name, phrase) in enumerate(zip(names, namer.nearest_phrases(names), strict=True)):
        gender = namer.pronoun_class(name.mention)
        clashes = gender in ("male", "female") and genders.setdefault(phrase.key, gender) != gender
        if clashes or (at and _is_object_of(name, names[at - 1], namer)):
            yield at


def _is_object_of(pronoun: Name, subject: Name, namer: Namer) -> bool:
    """In "Acme shall repay it", "it" is not Acme, which would be "itself"."""
    (word, end), forms = pronoun.mention, namer.forms
    if word != end or forms[word] not in english.OBJECT_PRONOUNS or not 0 < word - subject.mention.end < 6:
        return False
    before, after = forms[subject.mention.start - 1], "".join(forms[word + 1 : word + 2])
    between = forms[subject.mention.end + 1 : word]
    verbs = [form for form in between if form not in english.AUXILIARIES and form not in ("not", "n't")]
    has_one_verb = len(verbs) == 1 and verbs == between[-1:] and verbs[0].isalpha()
    if not has_one_verb or verbs[0] in english.AFTER_OBJECT or verbs[0] in english.COORDINATORS:
        return False
    is_subject = subject.mention.start in namer.firsts or before in (",", *english.BEFORE_CLAUSES)
    # Otherwise "her" may be a possessive, and "it" the subject of a clause, as in "Acme said it left".
    ends_phrase = forms[word] in ("him", "them") or not after.isalnum() or after in english.PREPOSITIONS
    return is_subject and ends_phrase


def _is_alike(other: Name, name: Name) -> bool:
    """As "Lee" is like "Ann Lee", or "the board" like "the board of directors"."""
    return other.kind == name.kind != "pronoun" and other.key <= name.key


def _paths(steps: Steps, window: range, anchor: int, goals: set[int]) -> dict[int, float]:
    """Each mention's chance that its links lead to one of `goals`, or meet the links from `anchor`."""
    from_anchor: dict[int, float] = {anchor: 1.0}
    for at in range(anchor, window.start, -1):
        for antecedent, share in steps[at] if at in from_anchor else ():
            from_anchor[antecedent] = from_anchor.get(antecedent, 0.0) + from_anchor[at] * share
    paths: dict[int, float] = {}
    for at in window:
        met = 1.0 if at in goals else from_anchor.get(at, 0.0)
        paths[at] = met + (1 - met) * sum(share * paths.get(other, 0.0) for other, share in steps[at])
    return paths


def _logit(share: float) -> float:
    share = min(max(share, 0.001), 0.999)
    return math.log(share / (1 - share))
