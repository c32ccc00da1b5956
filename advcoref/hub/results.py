"""A run's evaluations and an ablation's figures, in a form that can be published.

Those on in-house data keep their totals only, since a genre may be the start of a document's key.
"""

import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..core.errors import AdvcorefError
from ..core.runs import Run, slug
from ..evaluation import Result
from ..evaluation.store import read_results, sound_results
from ..robustness.results import Curve, Scorecard
from ..studies.analysis.summary import FILE, Summary, read_summary
from .names import CorpusNames

log = logging.getLogger(__name__)

OTHER_CORPUS = "corpus:"  # begins the key of a test set from `ablate --test-on`
BY_DOCUMENT = ("counts", "chain_counts")
FIELDS = (
    *("format_version", "corpus", "split", "variant", "kind", "data_hash", "settings", "scores"),
    *BY_DOCUMENT,
    *("rule", "heads"),  # GAP
    *("seeds", "figures", "original", "renaming", "renamed_chains"),  # No Leakage
    *("adversary", "site", "norm", "relative", "seed", "mean_row_length", "curve", "noise"),  # an attack
    *("figure", "changed_words", "changed_documents"),  # changed text
    *("advcoref", "task", "size", "sample_words", "left_out", "rates"),  # a scorecard
    *("resolvers", "comparisons"),
)


def public_results(run: Run, names: CorpusNames) -> dict[str, dict[str, Any]]:
    """The stored form of each evaluation and attack curve, by name."""
    results: dict[str, dict[str, Any]] = {}
    known = {*read_results(run, Result), *read_results(run, Curve), *read_results(run, Scorecard)}
    for name, stored in sound_results(run).items():
        if name not in known:
            log.warning("results/%s.json is not an evaluation, and is left out.", name)
            continue
        result = {field: stored[field] for field in FIELDS if field in stored}
        if names.is_private(corpus := result["corpus"]):
            result = _without(result, "genres", *BY_DOCUMENT)
        result["corpus"] = names.rename(corpus)
        name = _renamed_file(name, corpus, result["corpus"])
        if trained_on := result.get("settings", {}).get("train_data"):
            result["settings"]["train_data"] = names.rename(trained_on)
            name = _renamed_file(name, f"train_data-{trained_on}", f"train_data-{names.rename(trained_on)}")
        while name in results:
            name += "-2"
        results[name] = result
    return results


def public_ablation(folder: Path, names: CorpusNames) -> Summary:
    if not (folder / FILE).is_file():
        raise AdvcorefError(f"{folder} has no {FILE}. Give the folder of a finished `advcoref ablate`.")
    summary = read_summary(folder)
    if names.is_private(summary.corpus):
        for arm in summary.arms:
            arm.genres = {}
    summary.caveats = names.rename_in_caveats(summary.caveats, summary.corpus)
    summary.corpus = names.rename(summary.corpus)
    if "/" not in (model := summary.settings["model"])["encoder"]:
        model["encoder"] = names.rename_in_file_name(model["encoder"])

    keys = {}
    for key, test_set in summary.test_sets.items():
        test_set.corpus, keys[key] = names.rename(test_set.corpus), key
        if key.startswith(OTHER_CORPUS):
            test_set.title, keys[key] = test_set.corpus, OTHER_CORPUS + test_set.corpus
    summary.test_sets = {keys[key]: test_set for key, test_set in summary.test_sets.items()}
    for arm in summary.arms:
        arm.figures = {keys[key]: figures for key, figures in arm.figures.items()}
    for contrast in summary.contrasts:
        contrast.tests = [keys[key] for key in contrast.tests]
    return summary


def _renamed_file(name: str, old: str, new: str) -> str:
    """A result's name has its corpus as it is spelt, and its settings in lower case."""
    if old == new:
        return name
    return slug(re.sub(rf"(?i)(?<![^-]){re.escape(slug(old))}(?![^-])", slug(new), name, count=1))


def _without(values: Mapping[str, Any], *names: str) -> dict[str, Any]:
    kept = ((name, value) for name, value in values.items() if name not in names)
    return {name: _without(value, *names) if isinstance(value, dict) else value for name, value in kept}
