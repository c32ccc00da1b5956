"""The data that a model was trained on, from its run folder if it has one."""

from ..core.errors import AdvcorefError
from ..core.runs import Run
from ..data.corpora.catalogue import CORPORA
from ..data.corpus import Corpus, open_corpus
from ..data.mixtures import JOINER


def training_source(run: Run, recorded: str | None) -> tuple[str | None, int | None]:
    """The name or path of a model's training data, if that is known, and the seed that split it."""
    data = run.read_record().data if run.exists else {}
    is_published = recorded and all(name.partition(":")[0] in CORPORA for name in recorded.split(JOINER))
    return data.get("source") or (recorded if is_published else None), data.get("split_seed")


def training_corpus(run: Run, recorded: str | None, *, flag: str) -> Corpus:
    """The corpus that a model learnt from, split as it was then. `flag` is how a user names another."""
    source, split_seed = training_source(run, recorded)
    if not source:
        raise AdvcorefError(f"The model does not record where its training data is. Give {flag}.")
    try:
        return open_corpus(source, split_seed=split_seed)
    except AdvcorefError as error:
        raise AdvcorefError(f"The model's training data cannot be opened, so give {flag}. {error}") from error
