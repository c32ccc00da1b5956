"""A test set under a perturbation, and what that costs a resolver."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

from ..core.document import Clusters
from ..core.edits import unlabelled
from ..core.files import json_hash
from ..data.corpus import fingerprint
from ..perturbations.contract import Changed
from ..perturbations.sets import PerturbationSet, measure_change
from ..scoring.clusters import conll_f1, count_clusters
from ..scoring.effects import Estimate
from ..scoring.ratios import Floats
from .benchmark import PreparedBenchmark
from .catalogue import CLUSTERS
from .changes import estimate_change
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
    def _is_new(self) -> list[bool]:
        """Whether each text that a resolver is given differs from its originals."""
        originals = self.clean.texts
        return [
            any(unlabelled(originals[number]) != unlabelled(text.document) for number in text.word_maps)
            for text in self.changed
        ]

    @property
    def changed_texts(self) -> int:
        """How many texts are new. Joined documents are one text."""
        return sum(self._is_new)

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

    def change(self, clean: Result, perturbed: Result, left_out: Set[int] = frozenset()) -> Estimate:
        """The change in the task's main figure.

        Args:
            left_out: the numbers of the originals that take no part, with any that they were joined to.
                The task must have a row of counts for each text.
        """
        sources = clean.task.sources(self.changed)
        return self._estimate(
            clean.counts, perturbed.counts, clean.task.score, self._is_new, sources, left_out
        )

    @cached_property
    def touched_share(self) -> float:
        """The percentage of the gold chains that have an edited mention."""
        if not self.clean.test_set.task.has_chains:
            return 0.0
        chains = sum(len(text.clusters) for text in self.clean.texts)
        return 100 * sum(map(len, self._touched[0])) / max(chains, 1)

    def touched_change(self, clean: Result, perturbed: Result, left_out: Set[int] = frozenset()) -> Estimate:
        """The change in CoNLL F1 on those chains alone."""
        old, new = self._touched
        before, after = count_on_chains(old, clean), count_on_chains(new, perturbed)
        sources = CLUSTERS.sources(self.changed)
        return self._estimate(before, after, conll_f1, list(map(bool, new)), sources, left_out)

    def _estimate(
        self,
        before: Floats,
        after: Floats,
        figure: Callable[[Floats], Floats],
        is_changed: Sequence[bool],
        sources: Sequence[list[int]] | None,
        left_out: Set[int],
    ) -> Estimate:
        dropped = [not left_out.isdisjoint(text.word_maps) for text in self.changed]
        originals = sorted({number for text in compress(self.changed, dropped) for number in text.word_maps})
        before, after = before.copy(), after.copy()
        before[originals] = 0
        # Without sources, the answers were taken back to the originals, and are counted in their rows.
        after[dropped if sources else originals] = 0
        texts = sum(is_changed) - sum(compress(is_changed, dropped))
        return estimate_change(before, after, figure, texts, sources)

    @cached_property
    def _touched(self) -> tuple[list[Clusters], list[Clusters]]:
        """The chains with an edited mention: in each original, and in each changed text."""
        originals = self.clean.texts
        old: list[Clusters] = [() for _ in originals]
        new: list[Clusters] = [() for _ in self.changed]
        for row, text in enumerate(self.changed):
            for number in text.word_maps:
                for chain in originals[number].clusters:
                    moved = tuple(text.move(number, mention) for mention in chain)
                    if list(map(originals[number].text, chain)) != list(map(text.document.text, moved)):
                        old[number] += (chain,)
                        new[row] += (moved,)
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
