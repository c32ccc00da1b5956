"""Scores a resolver on a split before and after its names are replaced, under several replacement seeds."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np

from ..core.document import Clusters, Document
from ..core.errors import AdvcorefError
from ..core.files import json_hash
from ..data.corpus import Corpus
from ..scoring.clusters import Tally
from ..scoring.effects import estimate_scores
from .benchmark import PreparedBenchmark, Resolver, prepare_corpus
from .catalogue import CLUSTERS
from .drops import count_on_chains
from .gap_rules import GapRule
from .result import Result, ResultKey
from .task import RenamedSet, Request, Task, TestSet

log = logging.getLogger(__name__)

SEEDS = (0, 1, 2)


@dataclass(frozen=True)
class NoLeakage:
    """A Benchmark whose scores are the means over its renamed copies."""

    original: PreparedBenchmark
    copies: Mapping[int, RenamedSet]  # by replacement seed
    settings: Mapping[str, Any]

    @property
    def key(self) -> ResultKey:
        key, hashes = self.original.key, [copy.test_set.data_hash for copy in self.copies.values()]
        return key._replace(
            variant="no-leakage", data_hash=json_hash(hashes), settings={**key.settings, **self.settings}
        )

    @property
    def test_set(self) -> TestSet:
        """The original's."""
        return self.original.test_set

    @property
    def texts(self) -> Sequence[Document]:
        renamed = (text for copy in self.copies.values() for text in copy.test_set.documents)
        return [*self.original.texts, *renamed]

    def __call__(self, resolver: Resolver) -> Result:
        log.info("Resolving the original text.")
        original, results = self.original(resolver), []
        for seed, copy in self.copies.items():
            log.info("Resolving with the names of seed %d.", seed)
            results.append(PreparedBenchmark(copy.test_set)(resolver))
        _, report, chains = next(iter(self.copies.values()))  # every seed renames the same chains
        tallies = tuple(result.tallies[0] for result in results)
        details = {
            **original.details,
            "seeds": list(self.copies),
            "figures": _changes(original.task, original.tallies[0], tallies),
            "original": original.scores,
            "renaming": dict(report),
        }
        on_chains: list[Tally] = []
        if any(chains):
            before, *on_chains = (_on_chains(chains, result) for result in (original, *results))
            changes = _changes(CLUSTERS, before, on_chains)["conll_f1"]
            details["renamed_chains"] = {"count": sum(map(len, chains)), **changes}
        return replace(
            original,
            **{name: getattr(self.key, name) for name in ("variant", "data_hash", "settings")},
            scores=_mean([result.scores for result in results]),
            tallies=tallies,
            chain_tallies=tuple(on_chains),
            predictions=results[0].predictions,
            details=details,
        )


def prepare_no_leakage(
    corpus: Corpus,
    split: str,
    train: Sequence[Document],
    *,
    seeds: Sequence[int] = SEEDS,
    singletons: bool = True,
    rule: GapRule = "head",
    **options: Any,
) -> NoLeakage:
    """Rename a split once for each seed, to score resolvers before and after.

    Args:
        corpus: English documents with chains, or GAP.
        split: the split to rename.
        train: the documents whose words no new name may be.
        seeds: each gives a copy with other names.
        singletons, rule: as for `prepare_corpus`.
        options: `pool`, `scope`, `geonames` and `gender_margin`, as for `advcoref no-leakage`.

    Returns:
        A function from a resolver to its `Result`, whose scores are the means over the copies.
    """
    from ..perturbations.no_leakage import no_leakage  # slow to import, and `score` has no use for it

    if not seeds:
        raise AdvcorefError("No Leakage needs at least one replacement seed.")
    settings, renamed = _settings(options, seeds), no_leakage(corpus, split, train, seeds, **options)
    original = prepare_corpus(corpus, split, singletons=singletons, rule=rule)
    task = original.test_set.task
    if not task.has_chains:
        settings.pop("scope", None)  # names change throughout a snippet
    copies = task.renamed(Request(corpus, split, singletons, rule), renamed)
    return NoLeakage(original, dict(zip(seeds, copies, strict=True)), settings)


def _on_chains(renamed: Sequence[Clusters], result: Result) -> Tally:
    counts = count_on_chains(renamed, result)
    return Tally(counts, (None,) * len(counts))


def _settings(renaming: Mapping[str, Any], seeds: Sequence[int]) -> dict[str, Any]:
    """The settings that are not the defaults. Dumps are named without folders, as results get published."""
    from ..leakage.options import RenamingOptions

    options = RenamingOptions(**renaming)
    dumps = [Path(path).name for path in options.geonames or ()]
    chosen = asdict(options) | {"geonames": dumps or None, "seeds": "_".join(map(str, seeds))}
    standard = asdict(RenamingOptions()) | {"seeds": "_".join(map(str, SEEDS))}
    return {name: value for name, value in chosen.items() if value != standard[name]}


def _changes(task: Task, original: Tally, renamed: Sequence[Tally]) -> dict[str, dict[str, Any]]:
    """Each figure before and after: its spread over seeds, and an interval over documents for its change."""
    before, *after = map(task.counts, (original, *renamed))
    figures = task.mean_figures
    by_seed = figures(np.sum(after, axis=1))
    old, new = estimate_scores(before, figures), estimate_scores(np.hstack(after), figures)
    changes = {name: new[name] - old[name] for name in old}
    return {
        name: {
            "original": old[name].score,
            "mean": new[name].score,
            "std": stdev(by_seed[name].tolist()) if len(after) > 1 else None,
            "by_seed": by_seed[name].tolist(),
            "change": change.change,
            "interval": list(change.interval),
        }
        for name, change in changes.items()
    }


def _mean(values: Sequence[Any]) -> Any:
    """The mean of each figure in like-shaped scores. A figure that some seed lacks is None."""
    if isinstance(values[0], dict):
        return {name: _mean([value[name] for value in values]) for name in values[0]}
    if None in values:
        return None
    return values[0] if len(set(values)) == 1 else fmean(values)
