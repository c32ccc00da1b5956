"""A run's evaluations and an ablation's figures, in a form that can be published.

Those on in-house data keep their totals only, since a genre may be the start of a document's key.
"""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import AdvcorefError
from ..evaluation.store import read_attacks, read_results, read_scorecards
from ..experiments.summary import FILE, Summary, read_summary
from ..runs import Run, slug
from .provenance import Provenance, renamed_caveats

log = logging.getLogger(__name__)

BY_DOCUMENT = ("counts", "chain_counts")
FIELDS = (
    *("corpus", "split", "variant", "kind", "data_hash", "settings", "scores", *BY_DOCUMENT),
    *("rule", "heads"),  # GAP
    *("seeds", "figures", "original", "renaming", "renamed_chains"),  # No Leakage
    *("adversary", "site", "norm", "relative", "seed", "mean_row_length", "curve", "noise"),  # an attack
    *("figure", "changed_words", "changed_documents"),  # changed text
    *("advcoref", "task", "size", "sample_words", "left_out", "resolvers"),  # a scorecard
)


def public_results(run: Run, provenance: Provenance) -> dict[str, dict[str, Any]]:
    """The stored form of each evaluation and attack curve, by name."""
    results: dict[str, dict[str, Any]] = {}
    known = {*read_results(run), *read_attacks(run), *read_scorecards(run)}
    for name, stored in run.read_results().items():
        if name not in known:
            log.warning("results/%s.json is not an evaluation, and is left out.", name)
            continue
        result = {field: stored[field] for field in FIELDS if field in stored}
        if provenance.is_private(result["corpus"]):
            result = _without(result, "genres", *BY_DOCUMENT)
        result["corpus"] = provenance.rename(result["corpus"])
        if trained_on := result.get("settings", {}).get("train_data"):
            result["settings"]["train_data"] = provenance.rename(trained_on)
        name = slug(f"-{name}-".replace(f"-{slug(provenance.stored_name)}-", f"-{slug(provenance.corpus)}-"))
        while name in results:
            name += "-2"
        results[name] = result
    return results


def public_ablation(folder: Path, provenance: Provenance) -> Summary:
    if not (folder / FILE).is_file():
        raise AdvcorefError(f"{folder} has no {FILE}. Give the folder of a finished `advcoref ablate`.")
    summary = dict(read_summary(folder))
    if provenance.is_private(summary["corpus"]):
        summary["arms"] = [{**arm, "genres": {}} for arm in summary["arms"]]
    for part in (summary, *summary["test_sets"].values()):
        part["corpus"] = provenance.rename(part["corpus"])
    summary["caveats"] = renamed_caveats(summary["caveats"], provenance.stored_name, provenance.corpus)
    return summary


def _without(values: Mapping[str, Any], *names: str) -> dict[str, Any]:
    kept = ((name, value) for name, value in values.items() if name not in names)
    return {name: _without(value, *names) if isinstance(value, dict) else value for name, value in kept}
