"""A test set under a perturbation, and what that costs a resolver."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..core.document import Clusters
from ..core.edits import unlabelled
from ..core.files import json_hash
from ..data.corpus import fingerprint
from ..perturbations.contract import Changed
from ..perturbations.sets import PerturbationSet, measure_change
from ..scoring.clusters import conll_f1, count_clusters
from ..scoring.ratios import Floats
from .benchmark import PreparedBenchmark
from .catalogue import CLUSTERS
from .changes import Estimate, estimate_change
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

    def change(self, clean: Result, perturbed: Result) -> Estimate:
        """The change in the task's main figure."""
        sources = clean.task.sources(self.changed)
        return estimate_change(clean.counts, perturbed.counts, clean.task.score, self.changed_texts, sources)

    @cached_property
    def touched_share(self) -> float:
        """The percentage of the gold chains that have an edited mention."""
        if not self.clean.test_set.task.has_chains:
            return 0.0
        chains = sum(len(text.clusters) for text in self.clean.texts)
        return 100 * sum(map(len, self._touched[0])) / max(chains, 1)

    def touched_change(self, clean: Result, perturbed: Result) -> Estimate:
        """The change in CoNLL F1 on those chains alone."""
        old, new = self._touched
        before, after = count_on_chains(old, clean), count_on_chains(new, perturbed)
        return estimate_change(before, after, conll_f1, sum(map(bool, new)), CLUSTERS.sources(self.changed))

    @cached_property
    def _touched(self) -> tuple[list[Clusters], list[Clusters]]:
        """The chains with an edited mention: in each original, and in each changed text."""
        originals = self.clean.texts
        old: list[Clusters] = [() for _ in originals]
        new: list[Clusters] = [() for _ in self.changed]
        for place, text in enumerate(self.changed):
            for number in text.word_maps:
                for chain in originals[number].clusters:
                    moved = tuple(text.move(number, mention) for mention in chain)
                    if list(map(originals[number].text, chain)) != list(map(text.document.text, moved)):
                        old[number] += (chain,)
                        new[place] += (moved,)
        return old, new


def count_on_chains(chains: Sequence[Clusters], result: Result) -> Floats:
    """Some of each document's gold chains, against the predicted clusters that share a mention with them."""
    response = []
    for gold, document in zip(chains, result.predictions, strict=True):
        mentions = {mention for chain in gold for mention in chain}
        response.append(tuple(cluster for cluster in document.clusters if not mentions.isdisjoint(cluster)))
    return count_clusters(chains, response, singletons=result.settings.get("singletons", True))


def perturb_test(
    request: Request, clean: PreparedBenchmark, perturbation: PerturbationSet, seed: int = 0
) -> PerturbedTest:
    changed = perturbation.apply(clean.texts, seed, request.corpus.language)
    settings = {"perturbation": perturbation.name, **({"perturbation_seed": seed} if seed else {})}
    return PerturbedTest(request, clean, changed, settings)
