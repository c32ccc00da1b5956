"""A test set under a perturbation, and what that costs a resolver."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..core.edits import unlabelled
from ..core.files import json_hash
from ..data.corpus import fingerprint
from ..perturbations.contract import Changed
from ..perturbations.sets import PerturbationSet, measure_change
from ..scoring.significance import ROUNDS, paired_test
from .benchmark import PreparedBenchmark
from .result import Result
from .task import Request


@dataclass(frozen=True)
class PerturbedTest:
    """`clean` is the benchmark of `request`, and `changed` is what became of its documents."""

    request: Request
    clean: PreparedBenchmark
    changed: Sequence[Changed]
    settings: dict[str, Any]  # set its results apart from the clean ones

    @cached_property
    def extent(self) -> dict[str, float]:
        return measure_change(self.clean.texts, self.changed)

    @cached_property
    def changed_texts(self) -> int:
        """How many of the texts that a resolver is given are new. Joined documents are one text."""
        originals = self.clean.texts
        return sum(
            any(unlabelled(originals[number]) != unlabelled(text.document) for number in text.word_maps)
            for text in self.changed
        )

    @cached_property
    def benchmark(self) -> PreparedBenchmark:
        clean = self.clean.test_set
        changed = clean.task.perturbed(self.request, clean, self.changed)
        changed = replace(
            changed,
            data_hash=json_hash([clean.data_hash, fingerprint(map(unlabelled, changed.documents))]),
            settings={**changed.settings, **self.settings},
            details={**changed.details, **self.extent},
        )
        return replace(self.clean, test_set=changed)

    def cost(self, clean: Result, perturbed: Result) -> dict[str, Any]:
        """The main figure under the perturbation, its change, and a paired 95% interval for that."""
        task = clean.task
        before = task.paired_counts(clean.counts, self.changed)
        test = paired_test(before, perturbed.counts, task.figures, rounds=ROUNDS, seed=0)[task.main_figure]
        change = {"change": test.difference, "interval": list(test.interval)}
        return {task.main_figure: test.b, **change, **self.extent}


def perturb_test(
    request: Request, clean: PreparedBenchmark, perturbation: PerturbationSet, seed: int = 0
) -> PerturbedTest:
    changed = perturbation.apply(clean.texts, seed, request.corpus.language)
    settings = {"perturbation": perturbation.name, **({"perturbation_seed": seed} if seed else {})}
    return PerturbedTest(request, clean, changed, settings)
