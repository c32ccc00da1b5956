"""The data that a model was trained on, from its run folder if it has one."""

import logging

from ..core.errors import AdvcorefError
from ..core.runs import Run
from ..data.corpora.catalogue import CORPORA
from ..data.corpus import Corpus, open_corpus
from ..data.folds import split_off_fold
from ..data.mixtures import JOINER

log = logging.getLogger(__name__)


def training_corpus(run: Run, recorded: str | None, *, flag: str) -> Corpus:
    """The corpus that a model learnt from, split as it was then. `flag` is how a user names another."""
    data = run.read_record().data if run.exists else {}
    is_published = recorded and all(name.partition(":")[0] in CORPORA for name in recorded.split(JOINER))
    published = recorded if is_published else None
    if not (source := data.get("source") or published):
        raise AdvcorefError(f"The model does not record where its training data is. Give {flag}.")
    try:
        return open_corpus(source, split_seed=data.get("split_seed"))
    except AdvcorefError as error:
        raise AdvcorefError(f"The model's training data cannot be opened, so give {flag}. {error}") from error


def warn_of_training_documents(run: Run, corpus: Corpus) -> None:
    source = run.read_record().data.get("source", "") if run.exists else ""
    if corpus.is_used_whole and f"{JOINER}{corpus.source}{JOINER}" in split_off_fold(source)[0] + JOINER:
        log.warning("The model was trained on all of %s, as a later member of its mixture.", corpus.name)
    folds = {name.removesuffix(":0") for name in (source, corpus.source)}
    if corpus.is_used_whole and f"{source}{JOINER}".startswith(f"{corpus.source}{JOINER}"):
        log.warning(
            "The model was trained on %s, so these scores include its training documents. "
            "Leave out --data to score only the held-out ones.",
            corpus.name,
        )
    elif len(folds) == 2 and (
        {fold.partition(":")[0] for fold in folds} == {"litbank"}
        or split_off_fold(source)[0] == split_off_fold(corpus.source)[0]
    ):
        log.warning("The model was trained on %s, whose training documents recur in other folds.", source)
