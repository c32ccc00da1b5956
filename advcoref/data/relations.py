"""Which of an annotation tool's relations say that two mentions are one entity, and the chains they make."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from typing import TypeVar

from ..core.document import Document, Span
from ..core.errors import DataError
from .faults import Faults, quoted

Name = TypeVar("Name", bound=Hashable)

UNLABELLED = ""
# Each of these matches one whole word of a label.
IDENTITY = re.compile(
    r"[ck]orr?ef\w*|ident(ity|ical|ite)?|same(as)?|equiv(alent|alence)?|alias|ana|anaphor\w*|cata|cataphor\w*"
    r"|appos\w*|refer(s|ent|ence)?|refersto|antecedent"
)
QUALIFIER = re.compile(
    r"is|has|to|as|of|with|entity|event|object|mention|link|relation|rel|chain|direct|pronoun|(pro)?nominal"
)
NOT_IDENTITY = re.compile(
    r"not?|non|different|distinct|bridg\w*|assoc\w*|part(of|whole)?|split\w*|member\w*|su(b|per)set|set"
    r"|element|meronym\w*|instance|cop|copula\w*|expletive"
)
HOW_TO_NAME = "`advcoref data convert DATA new.jsonl --identity {}`"


class Meaning(Enum):
    IDENTITY = auto()  # Coreference, same_as
    OTHER = auto()  # bridging, Not_Coreferent
    DOUBTFUL = auto()  # near_identity, same_family
    UNKNOWN = auto()  # President_of, or identity in the project's own words


@lru_cache(maxsize=1024)
def meaning_of(label: str) -> Meaning:
    """What a label says by its words alone, whatever their case, accents and punctuation."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower()
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced))
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<![a-z])co[-_ ]ref", "coref", plain))
    if any(map(NOT_IDENTITY.fullmatch, words)):
        return Meaning.OTHER
    if not any(map(IDENTITY.fullmatch, words)):
        return Meaning.UNKNOWN
    is_plain = all(IDENTITY.fullmatch(word) or QUALIFIER.fullmatch(word) for word in words)
    return Meaning.IDENTITY if is_plain else Meaning.DOUBTFUL


class Relations:
    """Judges the links of all files that are read together, since one file may lack the identity label.

    Args:
        identity: the user's labels for identity, which replace the usual ones. "" stands for no label.
    """

    def __init__(self, faults: Faults, identity: Iterable[str] = ()):
        self._faults, self._named = faults, {label.casefold() for label in identity}
        self._counts = Counter[str]()
        self._has_identity = False
        self._first_unknown: tuple[str, DataError] | None = None
        self._first_doubtful: tuple[str, DataError] | None = None
        self._first_unlabelled: tuple[str, DataError] | None = None

    def is_named(self, label: str) -> bool:
        return label.casefold() in self._named

    def is_identity(self, labels: Sequence[str], line: int | None, *, presumed: bool = False) -> bool:
        """Whether a link joins a chain. A `presumed` one, as in a chain layer, does so with no label."""
        if presumed and not labels:
            return True
        labels = labels or [UNLABELLED]
        self._counts.update(labels)
        meanings = {label: self._meaning(label) for label in labels}
        if others := [label for label, meaning in meanings.items() if meaning is Meaning.OTHER]:
            self.leave_out(others[0], line)
            return False
        sighting = (labels[0], DataError("", self._faults.path, line))
        if Meaning.IDENTITY in meanings.values():
            self._has_identity = True
            return True
        if not self._named and labels[0] == UNLABELLED:
            self._first_unlabelled = self._first_unlabelled or sighting
            return True
        self._first_unknown = self._first_unknown or sighting
        if presumed or Meaning.DOUBTFUL in meanings.values():
            self._first_doubtful = self._first_doubtful or sighting
        self.leave_out(labels[0], line)
        return False

    def leave_out(self, label: str, line: int | None) -> None:
        advice = f"If it joins mentions of one entity, name it: {HOW_TO_NAME.format(quoted(label))}."
        self._faults.notice(f"left {_described(label)} out of the chains. {advice}", line)

    def settle(self) -> None:
        """After the last file: add an error if the labels leave open which links are identity."""
        seen = {label.casefold() for label in self._counts}
        listed = ", ".join(f"{quoted(label)} ({count:,})" for label, count in self._counts.most_common(20))
        if self._named:
            if not self._named & seen and UNLABELLED not in self._named:
                named = " or ".join(map(quoted, sorted(self._named)))
                message = f"No relation is labelled {named}. The labels are: {listed or '(none)'}."
                self._faults.errors.append(DataError(message))
        elif doubt := self._doubt():
            label, location = doubt
            message = (
                f"cannot tell whether {_described(label)} joins mentions of one entity. The labels are: "
                f"{listed}. Give each one that does, as in {HOW_TO_NAME.format('LABEL')}, "
                "and use the new file. `--identity ''` stands for links with no label."
            )
            self._faults.errors.append(DataError(message, location.path, location.line))

    def _meaning(self, label: str) -> Meaning:
        if self.is_named(label):
            return Meaning.IDENTITY
        meaning = meaning_of(label)
        return Meaning.UNKNOWN if self._named and meaning is not Meaning.OTHER else meaning

    def _doubt(self) -> tuple[str, DataError] | None:
        if not self._has_identity:
            return self._first_doubtful or self._first_unknown
        # Where links of both kinds are labelled, one with no label may be of either.
        has_both_kinds = any(label and meaning_of(label) is not Meaning.IDENTITY for label in self._counts)
        return self._first_doubtful or (self._first_unlabelled if has_both_kinds else None)


def _described(label: str) -> str:
    return f"the relation {quoted(label)}" if label else "a link with no label"


def linked_groups(names: Iterable[Name], links: Iterable[Sequence[Name]]) -> list[list[Name]]:
    """Each name in one group, with all that it is linked to."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and few formats need it

    groups = DisjointSet(names)
    for first, *others in links:
        for other in others:
            groups.merge(first, other)
    by_root: dict[Name, list[Name]] = {}
    for name in groups:
        by_root.setdefault(groups[name], []).append(name)
    return list(by_root.values())


def with_links(document: Document, names: Iterable[Name], links: Iterable[Sequence[Name]]) -> Document:
    """Join singletons, which `names` name in order, into chains. Equal spans become one mention."""
    spans: Mapping[Name, Span] = {name: span for name, (span,) in zip(names, document.clusters, strict=True)}
    chains = linked_groups(spans.values(), ([spans[name] for name in link] for link in links))
    return replace(document, clusters=tuple(map(tuple, chains)))


def with_continuations(document: Document) -> Document:
    """Join each chain that opens with another's mention to it. Sharing a later mention is not enough."""
    chains = document.clusters
    holders: dict[Span, list[int]] = {}
    for number, chain in enumerate(chains):
        for span in chain:
            holders.setdefault(span, []).append(number)
    links = []
    for span, numbers in holders.items():
        opening = [number for number in numbers if min(chains[number]) == span]
        links.append([*opening, *[number for number in numbers if number not in opening][:1]])
    groups = linked_groups(range(len(chains)), links)
    joined = (dict.fromkeys(span for number in group for span in chains[number]) for group in groups)
    return replace(document, clusters=tuple(map(tuple, joined)))
