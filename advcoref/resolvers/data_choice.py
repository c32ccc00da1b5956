"""The data to test resolvers on."""

from collections.abc import Sequence
from os import PathLike, fspath

from ..core.errors import AdvcorefError
from ..data.corpus import Corpus, open_corpus
from ..data.in_memory import Data, as_corpus
from ..evaluation.catalogue import CLUSTERS, find_task, open_test_data
from ..evaluation.seen_documents import refuse_seen
from ..evaluation.training_data import training_corpus
from .named import NamedResolver


def choose_data(
    data: Data | None, split: str, resolvers: Sequence[NamedResolver], language: str | None = None
) -> Corpus:
    """Open the data to score resolvers on, and check that they may be scored on it.

    Args:
        data: a name, a path or documents. None is the first model's own corpus, or else the default one.
        split: the part that will be scored.
        resolvers: each is told which corpus to expect.
        language: of the user's data. The default is the first model's.

    Returns:
        The corpus.

    Raises:
        AdvcorefError: if a model has learnt from documents of the split.
    """
    models = [(resolver.run, resolver.corpus) for resolver in resolvers if resolver.run]
    if data is not None:
        usual = next((resolver.language for resolver in resolvers if resolver.language), None)
        corpus = open_data(data, language, usual=usual)
    else:
        corpus = training_corpus(*models[0], flag="--data").first if models else open_corpus()
    if find_task(corpus.kind) not in (None, CLUSTERS):
        refuse_gold_mentions(resolvers, "Choose other --data")
    corpus = refuse_seen_by(resolvers, corpus, split)
    for resolver in resolvers:
        resolver.expect(corpus)
    return corpus


def open_data(data: Data, language: str | None = None, *, usual: str | None = None) -> Corpus:
    """A corpus from a name, a path or documents, in `language`, or else in `usual` if its own is unclear."""
    if isinstance(data, str | PathLike):
        return open_test_data(fspath(data), language, usual=usual)
    return as_corpus(data, language or usual)


def refuse_seen_by(resolvers: Sequence[NamedResolver], corpus: Corpus, split: str) -> Corpus:
    """`refuse_seen` for each of advcoref's own models among the resolvers."""
    for resolver in resolvers:
        if resolver.run:
            corpus = refuse_seen(resolver.name, resolver.run, resolver.corpus, corpus, split)
    return corpus


def refuse_gold_mentions(resolvers: Sequence[NamedResolver], advice: str) -> None:
    for resolver in resolvers:
        if resolver.sees_gold_mentions:
            raise AdvcorefError(
                f"{resolver.name} is given gold mentions, which in a challenge set are missing or give the "
                f"answer away. {advice}, or take the mentions from a resolver."
            )
