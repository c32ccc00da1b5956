"""Writes a result's predictions, in a form that `score` and the official scorers read."""

from collections.abc import Mapping
from pathlib import Path

from ..data.formats import write_documents
from ..data.gap import write_gap_answers
from .result import Result


def write_predictions(result: Result, out: Path) -> None:
    if isinstance(result.predictions, Mapping):
        write_gap_answers(result.predictions, out)
    else:
        write_documents(result.predictions, out)
