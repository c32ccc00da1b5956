"""A run's results as the Hub's `model-index`."""

import re
from collections.abc import Mapping

from huggingface_hub import EvalResult

from ..core.runs import slug
from ..evaluation import Result
from ..model.storage import TASK
from ..reports.results import conditions


def eval_results(results: Mapping[str, Result]) -> list[EvalResult]:
    return [
        EvalResult(
            task_type=TASK,
            task_name="Coreference resolution",
            dataset_type=dataset_id(str(result.corpus)),
            dataset_name=str(result.corpus),
            dataset_split=result.split,
            dataset_config=conditions(name, result) or None,
            metric_type=metric,
            metric_name=label,
            metric_value=round(value, 2),
        )
        for name, result in results.items()
        for metric, (label, value) in result.task.row(result.scores).items()
        if value is not None
    ]


def dataset_id(name: str) -> str:
    """A corpus's name in the letters that the Hub allows in an id."""
    return re.sub(r"[-.]{2,}", "-", slug(name))[:60].strip("-.") or "in-house"
