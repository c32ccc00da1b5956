"""Gets one or two systems' answers, and lines them up for the analysis of their errors."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple, Self

from ..core.document import Clusters, Document
from ..core.errors import AdvcorefError
from ..evaluation.benchmark import resolve
from ..evaluation.catalogue import task_for
from ..evaluation.task import Request, TestSet
from ..evaluation.tasks.clusters import ClusterTask
from ..perturbations.contract import Changed
from ..reports.causes import Comparison, System
from ..resolvers import NamedResolver
from ..scoring.alignment import align
from ..scoring.causes import diagnose
from ..scoring.clusters import Tally, count_clusters


class Answers(NamedTuple):
    """A system's clusters as they are scored, for each of the gold `documents`."""

    name: str
    documents: Sequence[Document]
    clusters: Sequence[Clusters]
    failed: frozenset[str] = frozenset()  # documents' keys
    problems: dict[str, int] | None = None  # of a response's file

    @classmethod
    def ask(cls, resolver: NamedResolver, test: TestSet) -> Self:
        earlier = len(resolver.failures)
        _, predictions = test.score(resolve(resolver, test.documents))
        failed = frozenset(failure.doc_key for failure in resolver.failures[earlier:])
        return cls(resolver.name, test.documents, [document.clusters for document in predictions], failed)

    @classmethod
    def read(cls, path: Path, field: str | None, request: Request) -> Self:
        key, response = cluster_task(request).read_files(request, path, field)
        clusters, problems = align(key, response)
        return cls(path.name, key, clusters, problems=problems)


def cluster_task(request: Request) -> ClusterTask:
    if isinstance(task := task_for(request.corpus, request.split), ClusterTask):
        return task
    raise AdvcorefError(
        f"Errors by cause need a key with chains, and {request.corpus.name} has none. "
        "Use `advcoref evaluate` or `advcoref score`."
    )


def compare_answers(
    title: str, answers: list[Answers], request: Request, texts: Sequence[Changed] | None = None
) -> Comparison:
    """`texts` says how the last system's documents came from the first one's, if they were changed."""
    first, last, corpus = answers[0], answers[-1], request.corpus
    if texts is None:
        pairs = zip(first.documents, last.documents, strict=True)
        texts = [_recut(number, *pair) for number, pair in enumerate(pairs)]
    kept = [
        number
        for number, text in enumerate(texts)
        if text.document.doc_key not in last.failed
        and first.failed.isdisjoint(first.documents[n].doc_key for n in text.word_maps)
    ]
    if not kept:
        raise AdvcorefError("No document was answered on both sides, so there is nothing to compare.")
    originals = {n: new for new, n in enumerate(n for number in kept for n in texts[number].word_maps)}
    systems = []
    for side, (name, documents, clusters, _, problems) in enumerate(answers):
        numbers = kept if side else originals
        key, response = [documents[n] for n in numbers], [clusters[n] for n in numbers]
        counts = count_clusters([gold.clusters for gold in key], response, singletons=request.singletons)
        diagnoses = [
            diagnose(gold, answer, corpus.language, singletons=request.singletons)
            for gold, answer in zip(key, response, strict=True)
        ]
        label = f"{name} ({side + 1})" if len(answers) > 1 and first.name == last.name else name
        tally = Tally(counts, tuple(gold.genre for gold in key), problems or {})
        systems.append(System(label, diagnoses, tally, request.singletons and corpus.singletons))
    renumbered = [
        replace(text, word_maps={originals[n]: words for n, words in text.word_maps.items()})
        for text in (texts[number] for number in kept)
    ]
    caveats = ["These are the starter corpus's scores, which are never a result."] * corpus.is_starter
    return Comparison(title, systems, renumbered, caveats)


def _recut(number: int, old: Document, new: Document) -> Changed:
    """`new` is the same text, though a file of answers may have cut it into other words."""
    if old.words == new.words:
        return replace(Changed.edited(number, old), document=new)
    old_bounds, new_bounds = (list(accumulate(map(len, text.words), initial=0)) for text in (old, new))
    images = [
        range(bisect_right(new_bounds, a) - 1, bisect_left(new_bounds, b)) for a, b in pairwise(old_bounds)
    ]
    return Changed(new, {number: images})
