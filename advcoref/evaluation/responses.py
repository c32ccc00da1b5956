"""Scores other systems' files against a key."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

from ..core.errors import AdvcorefError
from ..data.corpus import open_unrepaired
from ..scoring.alignment import align
from ..scoring.causes import Errors, count_errors
from ..scoring.clusters import Tally as ClusterTally
from ..scoring.clusters import count_clusters
from ..scoring.corefud import Match
from .catalogue import open_test_data, task_for
from .task import Request, Tally, Task
from .tasks.clusters import ClusterTask


def score_responses(
    key: str,
    split: str | None,
    responses: Sequence[Path],
    singletons: bool,
    fields: Sequence[str] = (),
    match: Match | None = None,
) -> tuple[Task, list[Tally]]:
    """Score some systems' files against one key.

    Args:
        key, split: a path alone is read whole and unrepaired, as the reference scorer would read it. A
            corpus's name, or a path with a split, gives what `evaluate` scores against.
        responses: a file or a folder for each system.
        singletons, match: as for `prepare_corpus`.
        fields: where the responses have their answers: one name for all, or one for each.

    Returns:
        The key's task, and a tally for each response.
    """
    request, task = _open_key(key, split, singletons, len(fields) - len(responses))
    return task, [
        task.score_file(request._replace(match=match), response, field)
        for response, field in zip(responses, cycle(fields or [None]))
    ]


def sort_errors(
    key: str, split: str | None, response: Path, singletons: bool, fields: Sequence[str] = ()
) -> tuple[Task, dict[str, Any], Errors]:
    """As `score_responses`, for one response: the task, the scores, and the errors by cause."""
    request, task = _open_key(key, split, singletons, len(fields) - 1)
    if not isinstance(task, ClusterTask):
        raise AdvcorefError(
            f"Errors by cause need a key with chains, and {key} has none. Use `advcoref score`."
        )
    gold, predicted = task.read_files(request, response, next(iter(fields), None))
    clusters, problems = align(gold, predicted)
    counts = count_clusters([document.clusters for document in gold], clusters, singletons=singletons)
    scores = task.scores(ClusterTally(counts, tuple(document.genre for document in gold), problems))
    return task, scores, count_errors(gold, clusters, request.corpus.language, singletons=singletons)


def _open_key(key: str, split: str | None, singletons: bool, spare_fields: int) -> tuple[Request, Task]:
    if spare_fields > 0:
        raise AdvcorefError("Give --response-field once, or once for each response.")
    corpus = open_unrepaired(key) if split is None and Path(key).exists() else open_test_data(key)
    request = Request(corpus, split or "test", singletons)
    return request, task_for(corpus, request.split)
