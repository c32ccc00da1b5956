"""A response's errors by cause, after Kummerfeld and Klein (2013). Each error belongs to one mention."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..core.document import Clusters, Document, Span, sort_clusters
from ..text.categories import KINDS, find_kinds
from .clusters import conll_f1, count_clusters, drop_singletons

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
    mention: Span  # with the gold bounds, if the gold has it
    previous: Span | None  # in the gold chain, or for extra and merged in the predicted one

    @property
    def distance(self) -> int | None:
        return None if self.previous is None else self.mention.start - self.previous.start

    @property
    def distance_band(self) -> str:
        back = self.distance
        return FIRST if back is None else next(name for name, most in DISTANCES.items() if back <= most)


class Diagnosis(NamedTuple):
    """One answer's errors. A mention with wrong bounds counts once, and then stands for the gold one."""

    document: Document
    gold: dict[Span, int]  # each mention's chain
    answer: dict[Span, int]  # the same, with the gold bounds in place of wrong ones
    wrong_bounds: dict[Span, Span]  # the answer's, by the gold mention that they stand for
    kinds: dict[Span, str]
    errors: list[Error]  # in the order of the text

    def mended(self, cause: str | None) -> Clusters:
        """The answer without its errors of one cause, and with all the others. None mends nothing."""
        gold, chains = self.gold, dict[Span, Hashable](self.answer)
        if cause == "extra":
            chains = {span: chain for span, chain in chains.items() if span in gold}
        elif cause == "missed":
            homes = self.main_clusters()
            chains = {span: homes.get(chain, ("gold", chain)) for span, chain in gold.items()} | chains
        elif cause == "split":
            homes = self.main_clusters()
            chains |= {span: homes[chain] for span, chain in self._meant_chains().items()}
        elif cause == "merged":
            chains |= {span: (chains[span], chain) for span, chain in self._meant_chains().items()}
        bounds = {} if cause == "bounds" else self.wrong_bounds
        return as_clusters({bounds.get(span, span): chain for span, chain in chains.items()})

    def main_clusters(self) -> dict[int, int]:
        """For each gold chain, the answer's cluster that holds most of it, by falling overlap."""
        shared = Counter(
            (chain, self.answer[span]) for span, chain in self.gold.items() if span in self.answer
        )
        homes: dict[int, int] = {}
        for (chain, cluster), _ in shared.most_common():
            homes.setdefault(chain, cluster)
        return homes

    def _meant_chains(self) -> dict[Span, int]:
        """Each answered mention's gold chain. An extra one goes with its cluster's nearest gold mention."""
        chains = {span: self.gold[span] for span in self.answer if span in self.gold}
        for spans in (sorted(self.answer), sorted(self.answer, reverse=True)):
            latest: dict[int, int] = {}
            for span in spans:
                if span in chains:
                    latest[self.answer[span]] = chains[span]
                elif self.answer[span] in latest:
                    chains[span] = latest[self.answer[span]]
        return chains


def diagnose(
    document: Document, predicted: Clusters, language: str = "en", *, singletons: bool = True
) -> Diagnosis:
    """Compare an answer with the document's chains. Without `singletons`, those of both are dropped."""
    chains, words = document.clusters, len(document.words)
    predicted = tuple(
        tuple(span for span in cluster if 0 <= span.start <= span.end < words) for cluster in predicted
    )
    if not singletons:
        chains, predicted = drop_singletons(chains), drop_singletons(predicted)
    gold, answered = _chain_numbers(chains), _chain_numbers(predicted)
    kinds = find_kinds(document, {*gold, *answered}, language)
    meant = _nearly_right(gold.keys() - answered, answered.keys() - gold, kinds)
    answer = {meant.get(span, span): number for span, number in answered.items()}
    wrong_bounds = {right: wrong for wrong, right in meant.items()}
    errors = [
        *_against(gold, answer, absent="missed", parted="split"),
        *_against(answer, gold, absent="extra", parted="merged"),
        *(Error("bounds", span, before) for span, before in with_previous(gold) if span in wrong_bounds),
    ]
    errors.sort(key=lambda error: (error.mention.start, -error.mention.end))
    return Diagnosis(document, gold, answer, wrong_bounds, kinds, errors)


def count_errors(
    key: Sequence[Document], response: Sequence[Clusters], language: str = "en", *, singletons: bool = True
) -> Errors:
    """`response` has each document's clusters. Without `singletons`, those of both sides are dropped."""
    pairs = zip(key, response, strict=True)
    return tally_errors(diagnose(gold, answer, language, singletons=singletons) for gold, answer in pairs)


def tally_errors(diagnoses: Iterable[Diagnosis]) -> Errors:
    counts = {cause: Counter(dict.fromkeys(("total", *KINDS, FIRST, *DISTANCES), 0)) for cause in CAUSES}
    for diagnosis in diagnoses:
        for error in diagnosis.errors:
            counts[error.cause].update(("total", diagnosis.kinds[error.mention], error.distance_band))
    return {cause: dict(counter) for cause, counter in counts.items()}


def mending_gains(diagnoses: Sequence[Diagnosis], *, marks_singletons: bool) -> dict[str, float]:
    """How far CoNLL F1 would rise if every error of one cause were mended.

    Unless the corpus `marks_singletons`, a mention that mending leaves alone is dropped, as in scoring.
    """
    key = [as_clusters(diagnosis.gold) for diagnosis in diagnoses]
    answers = [set(diagnosis.mended(None)) for diagnosis in diagnoses]

    def score(cause: str | None) -> float:
        response = []
        for diagnosis, gold, answer in zip(diagnoses, key, answers, strict=True):
            lone = answer | set(gold)
            mended = diagnosis.mended(cause)
            response.append(
                tuple(chain for chain in mended if marks_singletons or len(chain) > 1 or chain in lone)
            )
        return float(conll_f1(count_clusters(key, response, singletons=True).sum(axis=0)))

    before = score(None)
    return {cause: score(cause) - before for cause in CAUSES}


def as_clusters(chains: Mapping[Span, Hashable]) -> Clusters:
    clusters = defaultdict(list)
    for span, chain in chains.items():
        clusters[chain].append(span)
    return sort_clusters(clusters.values())


def _against(
    ours: Mapping[Span, int], theirs: Mapping[Span, int], absent: str, parted: str
) -> Iterator[Error]:
    """An `absent` error for each mention that `theirs` lacks, and a `parted` one wherever it cuts a chain."""
    parts: defaultdict[int, set[int]] = defaultdict(set)
    for span, previous in with_previous(ours):
        if span not in theirs:
            yield Error(absent, span, previous)
            continue
        seen = parts[ours[span]]
        if seen and theirs[span] not in seen:
            yield Error(parted, span, previous)
        seen.add(theirs[span])


def with_previous(chains: Mapping[Span, int]) -> Iterator[tuple[Span, Span | None]]:
    """Each mention, with the one before it in its chain."""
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
