"""Runs a resolver on a test set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import index
from typing import Any

from ..core.document import Clusters, Document, Span, TreeClusters
from ..core.edits import unlabelled
from ..core.errors import AdvcorefError
from ..data.corpus import Corpus
from ..data.faults import quoted
from ..scoring.corefud import Match
from .catalogue import task_for, task_for_documents
from .gap_rules import GapRule
from .result import Result, ResultKey
from .task import Request, TestSet

Resolver = Callable[[Sequence[Document]], Sequence[Clusters]]
Benchmark = Callable[[Resolver], Result]


@dataclass(frozen=True)
class PreparedBenchmark:
    """A Benchmark that can tell beforehand what it will measure, and on which texts."""

    test_set: TestSet
    corpus: str | None = None
    split: str | None = None

    @property
    def key(self) -> ResultKey:
        test = self.test_set
        heads = test.details.get("heads")
        return ResultKey(self.corpus, self.split, None, test.task.kind, test.data_hash, test.settings, heads)

    @property
    def texts(self) -> Sequence[Document]:
        return self.test_set.documents

    def __call__(self, resolver: Resolver) -> Result:
        return self.score(resolve(resolver, self.texts))

    def score(self, answers: Sequence[Clusters]) -> Result:
        """Score answers that `resolve` has checked."""
        test = self.test_set
        tally, predictions = test.score(answers)
        measured = (test.data_hash, test.task.scores(tally), (tally,), predictions, self.corpus, self.split)
        return Result(*measured, settings=test.settings, details=test.details, task=test.task)


def prepare_corpus(
    corpus: Corpus,
    split: str = "test",
    *,
    singletons: bool = True,
    rule: GapRule = "head",
    match: Match | None = None,
) -> PreparedBenchmark:
    """Read a split once, and return a function that scores any number of resolvers on it.

    Args:
        corpus: documents with gold chains, or a challenge set such as GAP.
        split: the part of it to score.
        singletons: False drops clusters of one mention from both sides.
        rule: how clusters become GAP's answers.
        match: `exact` or `head` pairs mentions as the CorefUD scorer does.

    Returns:
        A function that takes a resolver and gives its `Result`.
    """
    return prepare(Request(corpus, split, singletons, rule, match=match))


def prepare(request: Request) -> PreparedBenchmark:
    corpus, split = request.corpus, request.split
    test_set = task_for(corpus, split).prepare(request)
    if request.sample_words:
        test_set = replace(test_set, settings={**test_set.settings, "sample_words": request.sample_words})
    return PreparedBenchmark(test_set, corpus.name, corpus.split_name(split))


def evaluate_documents(
    resolver: Resolver, documents: Sequence[Document], *, singletons: bool = True
) -> Result:
    """Score a resolver on documents that are already in memory.

    Args:
        resolver: a function from a list of documents to the clusters of each.
        documents: their `clusters` are the key. The resolver does not see them.
        singletons: False drops clusters of one mention from both sides.

    Returns:
        A `Result`, whose `scores` are what `advcoref evaluate --json` prints.
    """
    request = Request(Corpus("", "", {}, marks_singletons=True), singletons=singletons)
    return PreparedBenchmark(task_for_documents(documents).test_set(documents, request))(resolver)


def resolve(resolver: Resolver, documents: Sequence[Document]) -> Sequence[Clusters]:
    """Run the resolver on what a system may see: words, sentences, speakers, turns and genre."""
    if not documents:
        raise AdvcorefError("There is nothing to evaluate: the data holds no documents.")
    view = getattr(resolver, "view", unlabelled)  # a NamedResolver may be one that is given gold mentions
    predicted = list(resolver(list(map(view, documents))))
    if len(predicted) != len(documents):
        raise AdvcorefError(f"The resolver gave {len(predicted)} answers for {len(documents)} documents.")
    return list(map(as_clusters, predicted, documents))


def as_clusters(answer: Any, document: Document) -> Clusters:
    """Check a resolver's answer, which may be any nesting of lists, tuples or arrays."""
    try:
        clusters = tuple(tuple(Span(index(start), index(end)) for start, end in chain) for chain in answer)
    except (TypeError, ValueError):
        raise AdvcorefError(
            f"For {quoted(document.doc_key)} the resolver gave {quoted(answer)}. "
            "Return a list of clusters, each a list of (start, end) word indices."
        ) from None
    for start, end in (span for chain in clusters for span in chain):
        if not 0 <= start <= end < len(document.words):
            raise AdvcorefError(
                f"For {quoted(document.doc_key)} the resolver gave [{start}, {end}], which is no span of its "
                f"{len(document.words)} words. Count from 0 across the whole document, and include the end."
            )
    return answer if isinstance(answer, TreeClusters) else clusters
