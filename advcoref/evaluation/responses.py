"""Scores other systems' files against a key."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from ..core.errors import AdvcorefError
from ..data.corpus import open_unrepaired
from ..scoring.corefud import Match
from .catalogue import open_test_data, task_for
from .task import Request, Tally, Task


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
    if len(fields) > len(responses):
        raise AdvcorefError("Give --response-field once, or once for each response.")
    corpus = open_unrepaired(key) if split is None and Path(key).exists() else open_test_data(key)
    request = Request(corpus, split or "test", singletons, match=match)
    task = task_for(corpus, request.split)
    return task, [
        task.score_file(request, response, field)
        for response, field in zip(responses, cycle(fields or [None]))
    ]
