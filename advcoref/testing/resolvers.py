"""The contract tests for a resolver."""

from collections.abc import Sequence

from ..core.document import Document, sort_clusters
from ..core.errors import AdvcorefError
from ..data.corpus import open_corpus
from ..resolvers.contract import ResolverPlugin
from ..resolvers.naming import open_plugin, open_resolver
from .rules import require


def check_resolver(resolver: str | ResolverPlugin, documents: Sequence[Document] | None = None) -> None:
    """Raise AssertionError, saying what to mend, unless the resolver keeps the contract.

    The spans must be possible, empty and one-word documents must be answered, and no answer may depend on the
    other documents. This does not judge how good the answers are.

    Args:
        resolver: a plugin instance, or any spec that `stress` takes. An unknown name raises AdvcorefError.
        documents: texts in which it finds chains. The default is three English ones from the starter corpus.
    """
    texts = list(documents or open_corpus("starter").documents("dev")[:3])
    edge_cases = [Document("empty", ()), Document("short", (("Hm",),))]
    loaded = (
        open_resolver(resolver)
        if isinstance(resolver, str)
        else open_plugin(type(resolver).__name__, resolver)
    )
    with loaded:
        try:
            together = list(map(sort_clusters, loaded(texts)))
            loaded([*edge_cases, texts[0]])
            alone = [sort_clusters(loaded([text])[0]) for text in reversed(texts)]
        except AdvcorefError as error:
            raise AssertionError(str(error)) from error
    for failure in loaded.failures:
        raise AssertionError(f"It must answer every document, even one of no words. {failure}")
    require(
        any(len(cluster) > 1 for clusters in together for cluster in clusters),
        "It linked nothing, so nothing was tested. Give `documents` in which it finds chains.",
    )
    require(
        alone[::-1] == together,
        "An answer must depend on its document alone, or a change in score would not be the perturbation's.",
    )
