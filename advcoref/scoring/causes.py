"""A response's errors by cause, after Kummerfeld and Klein (2013). Each error belongs to one mention."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..core.document import Clusters, Document, Span
from ..text.categories import KINDS, find_kinds
from .clusters import drop_singletons

CAUSES = {
    "missed": "Missed mentions",
    "extra": "Extra mentions",
    "bounds": "Wrong bounds",
    "split": "Split entities",
    "merged": "Merged entities",
}
FIRST = "first"  # in place of a distance, for the first mention of a chain
DISTANCES = {"1-10": 10, "11-50": 50, "51-200": 200, "201+": float("inf")}  # words back to the mention before

Errors = dict[str, dict[str, int]]  # by cause: a `total`, and a count for each kind and for each distance


class Error(NamedTuple):
    cause: str
    mention: Span
    previous: Span | None  # in the gold chain, or for extra and merged in the predicted one


def count_errors(
    key: Sequence[Document], response: Sequence[Clusters], language: str = "en", *, singletons: bool = True
) -> Errors:
    """`response` has each document's clusters. Without `singletons`, those of both sides are dropped."""
    counts = {cause: Counter(dict.fromkeys(("total", *KINDS, FIRST, *DISTANCES), 0)) for cause in CAUSES}
    for document, predicted in zip(key, response, strict=True):
        gold, words = document.clusters, len(document.words)
        found = tuple(tuple(s for s in cluster if 0 <= s.start <= s.end < words) for cluster in predicted)
        kinds = find_kinds(document, {span for cluster in (*gold, *found) for span in cluster}, language)
        if not singletons:
            gold, found = drop_singletons(gold), drop_singletons(found)
        for cause, mention, previous in find_errors(gold, found, kinds):
            back = previous and mention.start - previous.start
            distance = (
                FIRST if back is None else next(name for name, most in DISTANCES.items() if back <= most)
            )
            counts[cause].update(("total", kinds[mention], distance))
    return {cause: dict(counter) for cause, counter in counts.items()}


def find_errors(gold: Clusters, predicted: Clusters, kinds: Mapping[Span, str]) -> Iterator[Error]:
    """A mention with wrong bounds counts once, and then stands for the gold mention that it overlaps."""
    in_gold, found = _chain_numbers(gold), _chain_numbers(predicted)
    meant = _nearly_right(in_gold.keys() - found, found.keys() - in_gold, kinds)
    in_response = {meant.get(span, span): number for span, number in found.items()}
    misbounded = set(meant.values())
    yield from _against(in_gold, in_response, absent="missed", parted="split")
    yield from _against(in_response, in_gold, absent="extra", parted="merged")
    yield from (
        Error("bounds", span, before) for span, before in _with_previous(in_gold) if span in misbounded
    )


def _against(
    ours: Mapping[Span, int], theirs: Mapping[Span, int], absent: str, parted: str
) -> Iterator[Error]:
    """An `absent` error for each mention that `theirs` lacks, and a `parted` one wherever it cuts a chain."""
    parts: defaultdict[int, set[int]] = defaultdict(set)
    for span, previous in _with_previous(ours):
        if span not in theirs:
            yield Error(absent, span, previous)
            continue
        seen = parts[ours[span]]
        if seen and theirs[span] not in seen:
            yield Error(parted, span, previous)
        seen.add(theirs[span])


def _with_previous(chains: Mapping[Span, int]) -> Iterator[tuple[Span, Span | None]]:
    latest: dict[int, Span] = {}
    for span in sorted(chains):
        yield span, latest.get(chains[span])
        latest[chains[span]] = span


def _chain_numbers(clusters: Clusters) -> dict[Span, int]:
    return {span: number for number, cluster in reversed(list(enumerate(clusters))) for span in cluster}


def _nearly_right(
    missed: Iterable[Span], extra: Iterable[Span], kinds: Mapping[Span, str]
) -> dict[Span, Span]:
    """Pairs extra mentions with missed ones, by greatest overlap. Pronouns pair only with pronouns."""
    covering = defaultdict(list)
    for span in missed:
        for word in range(span.start, span.end + 1):
            covering[word].append(span)
    pairs = [
        (-shared / (max(ours.end, gold.end) - min(ours.start, gold.start) + 1), ours, gold)
        for ours in extra
        for gold, shared in Counter(
            span for word in range(ours.start, ours.end + 1) for span in covering.get(word, ())
        ).items()
        if (kinds[ours] == "pronoun") == (kinds[gold] == "pronoun")
    ]
    meant: dict[Span, Span] = {}
    taken = set()
    for _, ours, gold in sorted(pairs):
        if ours not in meant and gold not in taken:
            meant[ours] = gold
            taken.add(gold)
    return meant
