"""Writes a corpus as a perturbation leaves it, with its labels."""

from functools import partial
from pathlib import Path
from typing import Any

from ..data.corpus import Corpus
from ..perturbations.sets import PerturbationSet, measure_change
from .catalogue import task_for
from .task import Request


def write_perturbed(
    corpus: Corpus, split: str, perturbation: PerturbationSet, seed: int, out: Path
) -> dict[str, Any]:
    """Returns what was written, and how much of it differs."""
    change = partial(perturbation.apply, seed=seed, language=corpus.language)
    originals, changed = task_for(corpus, split).write_changed(Request(corpus, split), change, out)
    described = {"corpus": corpus.name, "split": corpus.split_name(split), "perturbation": perturbation.spec}
    return {**described, "seed": seed, "documents": len(originals), **measure_change(originals, changed)}
