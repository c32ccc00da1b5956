"""The data to test resolvers on."""

from collections.abc import Sequence

from ..data.corpus import Corpus, open_corpus
from ..evaluation.catalogue import open_test_data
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
    for run, _ in models:
        warn_of_training_documents(run, corpus)
    return corpus
