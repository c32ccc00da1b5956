"""Gold data from a file, a folder or a corpus, and the scoring of a system's files against it."""

from collections.abc import Callable
from pathlib import Path

from ..data.corpus import open_corpus
from ..data.formats import read_documents
from ..data.gap import is_gap, read_gap, read_gap_answers
from ..errors import AdvcorefError
from .clusters import Tally, score_documents
from .gap import GapTally, score_gap


def open_key(
    key: str, split: str | None = None, *, singletons: bool = True
) -> Callable[[Path], Tally | GapTally]:
    """A function that scores response files.

    A path is read whole and unrepaired, as the reference scorer would read it. A corpus's name, or a path
    with a `split`, gives what `evaluate` scores against.
    """
    path = Path(key)
    corpus = None if split is None and path.exists() else open_corpus(key)
    if corpus.kind == "gap" if corpus else is_gap(path):
        if not singletons:
            raise AdvcorefError("GAP has no clusters, so --no-singletons does not apply.")
        examples = corpus.gap_examples(split or "test") if corpus else read_gap(path)
        return lambda response: score_gap(examples, read_gap_answers(response))
    documents = corpus.documents(split or "test") if corpus else read_documents(path, repair=False)
    if not any(document.clusters for document in documents):
        raise AdvcorefError(
            f"The key {key} has no clusters. Give the gold file first, and the response second."
        )
    return lambda response: score_documents(
        documents, read_documents(response, repair=False, predicted=True), singletons=singletons
    )
