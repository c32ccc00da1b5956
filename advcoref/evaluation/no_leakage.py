"""Scores a resolver on a split before and after its names are replaced, under several replacement seeds."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, cast

import numpy as np

from ..data.corpus import Corpus
from ..document import Clusters, Document
from ..errors import AdvcorefError
from ..files import json_hash
from ..leakage import GapRenamer, Renamer
from ..leakage.supply import Options
from ..scoring.clusters import Tally, count_clusters
from ..scoring.gap import GapTally
from ..scoring.headline import headline, kind_of, read_counts
from ..scoring.significance import ROUNDS, paired_test
from .corpora import prepare_corpus
from .documents import prepare_documents
from .gap import GapRule, prepare_gap
from .result import Benchmark, Resolver, Result

log = logging.getLogger(__name__)

SEEDS = (0, 1, 2)


@dataclass(frozen=True)
class NoLeakage:
    """A Benchmark whose scores are the means over its renamed copies."""

    original: Benchmark
    copies: Mapping[int, Benchmark]  # by replacement seed
    chains: Sequence[Clusters]  # each document's renamed gold chains; empty for GAP
    report: Mapping[str, Any]  # of the first seed
    settings: Mapping[str, Any]

    def __call__(self, resolver: Resolver) -> Result:
        log.info("Resolving the original text.")
        original, results = self.original(resolver), []
        for seed, copy in self.copies.items():
            log.info("Resolving with the names of seed %d.", seed)
            results.append(copy(resolver))
        tallies = tuple(result.tallies[0] for result in results)
        details = {
            **original.details,
            "seeds": list(self.copies),
            "figures": _changes(original.tallies[0], tallies),
            "original": original.scores,
            "renaming": dict(self.report),
        }
        chain_tallies: list[Tally] = []
        if any(self.chains):
            before, *chain_tallies = (self._on_chains(result) for result in (original, *results))
            count = sum(map(len, self.chains))
            details["renamed_chains"] = {"count": count, **_changes(before, chain_tallies)["conll_f1"]}
        return replace(
            original,
            variant="no-leakage",
            data_hash=json_hash([result.data_hash for result in results]),
            scores=_mean([result.scores for result in results]),
            tallies=tallies,
            chain_tallies=tuple(chain_tallies),
            predictions=results[0].predictions,
            settings={**original.settings, **self.settings},
            details=details,
        )

    def _on_chains(self, result: Result) -> Tally:
        """The renamed gold chains against the predicted clusters that share a mention with one of them."""
        response = []
        for chains, document in zip(self.chains, cast(Sequence[Document], result.predictions), strict=True):
            mentions = {mention for chain in chains for mention in chain}
            response.append(
                tuple(cluster for cluster in document.clusters if not mentions.isdisjoint(cluster))
            )
        counts = count_clusters(self.chains, response, singletons=result.settings.get("singletons", True))
        return Tally(counts, (None,) * len(counts))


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
    """Rename the split once for each seed. `options` are the renamer's: `pool`, `scope` and so on."""
    if corpus.kind == "winobias" or corpus.language != "en":
        raise AdvcorefError(f"No Leakage replaces names in English text, and {corpus.name} has none.")
    if not seeds:
        raise AdvcorefError("No Leakage needs at least one replacement seed.")
    settings = _settings(Options(**options), seeds)
    original = prepare_corpus(corpus, split, singletons=singletons, rule=rule)
    if corpus.kind == "gap":
        tables = list(map(GapRenamer(corpus.gap_examples(split), train, **options).rename, seeds))
        snippets = {seed: prepare_gap(t.examples, rule=rule) for seed, t in zip(seeds, tables, strict=True)}
        settings.pop("scope", None)  # it is always the whole snippet
        return NoLeakage(original, snippets, (), tables[0].report, settings)
    renamed = list(map(Renamer(corpus.documents(split), train, **options).rename, seeds))
    prepare = partial(prepare_documents, marks_singletons=corpus.singletons, singletons=singletons)
    copies = {seed: prepare(copy.documents) for seed, copy in zip(seeds, renamed, strict=True)}
    chains = [  # a seed decides the new names, and not which chains get them
        tuple(document.clusters[index] for index in indices)
        for document, indices in zip(renamed[0].documents, renamed[0].chains, strict=True)
    ]
    return NoLeakage(original, copies, chains, renamed[0].report, settings)


def _settings(options: Options, seeds: Sequence[int]) -> dict[str, Any]:
    """Whatever departs from the standard measurement. Dumps go by name, since a result may be published."""
    dumps = [Path(path).name for path in options.geonames or ()]
    chosen = asdict(options) | {"geonames": dumps or None, "seeds": "_".join(map(str, seeds))}
    standard = asdict(Options()) | {"seeds": "_".join(map(str, SEEDS))}
    return {name: value for name, value in chosen.items() if value != standard[name]}


def _changes(original: Tally | GapTally, renamed: Sequence[Tally | GapTally]) -> dict[str, dict[str, Any]]:
    """Each figure before and after: its spread over seeds, and an interval over documents for its change."""
    kind = kind_of(original)
    before, *after = (read_counts(kind, [tally.to_json()]) for tally in (original, *renamed))
    figures = partial(headline, kind)
    by_seed = figures(np.sum(after, axis=1))
    tests = paired_test(np.tile(before, len(after)), np.hstack(after), figures, rounds=ROUNDS, seed=0)
    return {
        name: {
            "original": test.a,
            "mean": test.b,
            "std": stdev(by_seed[name].tolist()) if len(after) > 1 else None,
            "by_seed": by_seed[name].tolist(),
            "change": test.difference,
            "interval": list(test.interval),
        }
        for name, test in tests.items()
    }


def _mean(values: Sequence[Any]) -> Any:
    """The mean of each figure in like-shaped scores. A figure that some seed lacks is None."""
    if isinstance(values[0], dict):
        return {name: _mean([value[name] for value in values]) for name in values[0]}
    if None in values:
        return None
    return values[0] if len(set(values)) == 1 else fmean(values)
