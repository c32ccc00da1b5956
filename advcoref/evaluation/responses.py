"""Scores other systems' files against a key."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle
from pathlib import Path

from ..data.corpus import Corpus
from ..data.formats.documents import document_files, read_files
from ..data.formats.gap import is_gap
from ..errors import AdvcorefError
from .catalogue import CLUSTERS, GAP, open_test_data, task_for
from .task import Request, Tally, Task


def score_responses(
    key: str, split: str | None, responses: Sequence[Path], singletons: bool, fields: Sequence[str] = ()
) -> tuple[Task, list[Tally]]:
    """The key's task, and a tally for each response.

    A path is read whole and unrepaired, as the reference scorer would read it. A corpus's name, or a path
    with a `split`, gives what `evaluate` scores against. `fields` has one name for all, or one for each.
    """
    if len(fields) > len(responses):
        raise AdvcorefError("Give --response-field once, or once for each response.")
    if split is None and (path := Path(key)).exists():
        kind, read = (GAP if is_gap(path) else CLUSTERS).kind, partial(read_files, repair=False)
        corpus = Corpus(key, key, {"all": document_files(path)}, kind, read=read)
    else:
        corpus = open_test_data(key)
    request = Request(corpus, split or "test", singletons)
    task = task_for(corpus, request.split)
    return task, [task.score_file(request, *own) for own in zip(responses, cycle(fields or [None]))]
