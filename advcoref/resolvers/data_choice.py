"""The data to test resolvers on."""

from collections.abc import Sequence

from ..core.errors import AdvcorefError
from ..data.corpus import Corpus, open_corpus
from ..evaluation.catalogue import CLUSTERS, find_task, open_test_data
from ..evaluation.training_data import training_corpus, warn_of_training_documents
from .named import NamedResolver


def choose_data(name: str | None, resolvers: Sequence[NamedResolver], language: str | None = None) -> Corpus:
    """The corpus of that name. For None, the one that the first model learnt from, or else the default.

    The user's files are in `language`, or else in the first model's.
    """
    models = [(resolver.run, resolver.corpus) for resolver in resolvers if resolver.run]
    if name is not None:
        usual = next((resolver.language for resolver in resolvers if resolver.language), None)
        corpus = open_test_data(name, language, usual=usual)
    else:
        corpus = training_corpus(*models[0], flag="--data").first if models else open_corpus()
    if find_task(corpus.kind) not in (None, CLUSTERS):
        refuse_gold_mentions(resolvers, "Choose other --data")
    for run, _ in models:
        warn_of_training_documents(run, corpus)
    return corpus


def refuse_gold_mentions(resolvers: Sequence[NamedResolver], advice: str) -> None:
    for resolver in resolvers:
        if resolver.sees_gold_mentions:
            raise AdvcorefError(
                f"{resolver.name} is given gold mentions, which in a challenge set are missing or give the "
                f"answer away. {advice}, or take the mentions from a resolver."
            )
