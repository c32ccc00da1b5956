"""The benchmarks. To add one, write its `Task` in a file under `tasks/`, and list it here."""

from collections.abc import Iterable, Sequence

from ..core.document import Document
from ..core.errors import unknown
from ..data.corpora.catalogue import CORPORA
from ..data.corpora.entry import Entry
from ..data.corpora.language import UnclearLanguage
from ..data.corpus import Corpus, open_corpus
from .task import Task
from .tasks.clusters import ClusterTask
from .tasks.counter_gap import CounterGapTask
from .tasks.everyday import EverydayTask
from .tasks.gap import GapTask
from .tasks.gicoref import GicorefTask
from .tasks.knowref import KnowRefTask
from .tasks.winobias import WinoBiasTask
from .tasks.winogender import WinogenderTask

TASKS: list[Task] = [
    CLUSTERS := ClusterTask(),
    GAP := GapTask(),
    WinoBiasTask(),
    CounterGapTask(),
    KnowRefTask(),
    WinogenderTask(),
    GicorefTask(),
    EverydayTask(),
]


def find_task(kind: object) -> Task | None:
    """The task that a stored result or a corpus names."""
    return next((task for task in TASKS if task.kind == kind), None)


def task_for(corpus: Corpus, split: str) -> Task:
    task = find_task(corpus.kind)
    return task if task and task is not CLUSTERS else task_for_documents(corpus.documents(split))


def task_for_documents(documents: Sequence[Document]) -> ClusterTask:
    return next(
        (task for task in TASKS if isinstance(task, ClusterTask) and task.recognises(documents)), CLUSTERS
    )


def named_corpora() -> dict[str, Entry]:
    """The catalogue of corpora, with the benchmarks' own."""
    return CORPORA | {name: entry for task in TASKS for name, entry in task.corpora.items()}


def challenge_names() -> list[str]:
    """The test sets that have measures of their own."""
    corpora = named_corpora().items()
    return [name for name, entry in corpora if entry.kind != CLUSTERS.kind and name != "starter-gap"]


def check_challenges(names: Iterable[str]) -> None:
    for name in names:
        if name not in challenge_names():
            raise unknown("challenge set", name, challenge_names())


def open_test_data(name_or_path: str, language: str | None = None, *, usual: str | None = None) -> Corpus:
    """Open a corpus or a challenge set. Files are in `language`, or else in `usual` if theirs is unclear."""
    try:
        corpus = open_corpus(name_or_path, catalogue=named_corpora(), language=language)
    except UnclearLanguage:
        if usual in (None, "en"):
            raise
        return open_corpus(name_or_path, language=usual)
    if language or not usual or corpus.credit or corpus.language != "en" or usual == "en":
        return corpus
    return open_corpus(name_or_path, language=usual)
