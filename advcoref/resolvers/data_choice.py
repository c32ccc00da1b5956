"""The data to test resolvers on."""

from collections.abc import Sequence

from ..core.errors import AdvcorefError
from ..data.corpus import Corpus, open_corpus
from ..evaluation.catalogue import CLUSTERS, find_task, open_test_data
from ..evaluation.seen_documents import refuse_seen
from ..evaluation.training_data import training_corpus
from .named import NamedResolver


def choose_data(
    name: str | None, split: str, resolvers: Sequence[NamedResolver], language: str | None = None
) -> Corpus:
    """The corpus of that name. For None, the one that the first model learnt from, or else the default.

    The user's files are in `language`, or else in the first model's. It is refused if a model has trained
    on documents of `split`.
    """
    models = [(resolver.run, resolver.corpus) for resolver in resolvers if resolver.run]
    if name is not None:
        usual = next((resolver.language for resolver in resolvers if resolver.language), None)
        corpus = open_test_data(name, language, usual=usual)
    else:
        corpus = training_corpus(*models[0], flag="--data").first if models else open_corpus()
    if find_task(corpus.kind) not in (None, CLUSTERS):
        refuse_gold_mentions(resolvers, "Choose other --data")
    for resolver in resolvers:
        if resolver.run:
            refuse_seen(resolver.name, resolver.run, resolver.corpus, corpus, split)
    return corpus


def refuse_gold_mentions(resolvers: Sequence[NamedResolver], advice: str) -> None:
    for resolver in resolvers:
        if resolver.sees_gold_mentions:
            raise AdvcorefError(
                f"{resolver.name} is given gold mentions, which in a challenge set are missing or give the "
                f"answer away. {advice}, or take the mentions from a resolver."
            )
