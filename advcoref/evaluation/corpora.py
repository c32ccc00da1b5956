"""Scores a resolver on one split of a corpus, by the metrics that the corpus calls for."""

from dataclasses import replace

from ..data.corpus import Corpus
from ..data.layout import SPLIT_NAMES
from ..errors import AdvcorefError
from .documents import prepare_documents
from .gap import GapRule, prepare_gap
from .result import Benchmark, Resolver, Result


def prepare_corpus(
    corpus: Corpus, split: str = "test", *, singletons: bool = True, rule: GapRule = "head"
) -> Benchmark:
    """Read the split, and parse it if it is GAP. `singletons` is for clusters and `rule` for GAP."""
    benchmark: Benchmark
    if corpus.kind == "gap":
        benchmark = prepare_gap(corpus.gap_examples(split), rule=rule)
    else:
        documents = corpus.documents(split)
        if not any(document.clusters for document in documents):
            raise AdvcorefError(
                f"{corpus.name} has no gold clusters to score. `advcoref predict` takes unlabelled text."
            )
        benchmark = prepare_documents(documents, marks_singletons=corpus.singletons, singletons=singletons)
    return lambda resolver: replace(benchmark(resolver), corpus=corpus.name, split=_split_name(corpus, split))


def evaluate_corpus(
    resolver: Resolver,
    corpus: Corpus,
    split: str = "test",
    *,
    singletons: bool = True,
    rule: GapRule = "head",
) -> Result:
    return prepare_corpus(corpus, split, singletons=singletons, rule=rule)(resolver)


def is_used_whole(corpus: Corpus) -> bool:
    return "all" in corpus.parts and corpus.split_seed is None


def _split_name(corpus: Corpus, split: str) -> str:
    """The corpus's own name for a split, so that `dev` and `development` give one result."""
    if is_used_whole(corpus):
        return "all"
    if split in corpus.splits:
        return split
    return next(name for name in corpus.splits if SPLIT_NAMES[name] == SPLIT_NAMES[split])
