"""The tables of `pairs`."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from ..core.tables import Block, Table
from ..evaluation.catalogue import CLUSTERS
from ..scoring.clusters import METRICS

Figures = Mapping[str, Any]

SHOWN = ("muc", "bcubed", "ceafm", "ceafe", "blanc")
HEADER = (*map(METRICS.__getitem__, SHOWN), "CoNLL")
IMPORTANCES = 10


def pair_tables(report: Figures) -> Iterator[Block]:
    if "grid" in report:
        yield from _grid(report["grid"])
    for tree in report.get("trees", ()):
        yield from _tree(tree)
    if "selection" in report:
        yield Table("Forward selection", ("Feature added", "Dev CoNLL F1"), report["selection"].items())
    if "folds" in report:
        rows = [(number, fold["window"], *_f1(fold)) for number, fold in enumerate(report["folds"], 1)]
        yield Table("F1 by fold", ("Fold", "Window", *HEADER), rows)
    else:
        yield from _system(report["system"], "Best on dev" if "grid" in report else "System")
    part = f"{report['sub_corpus']} cross-validated" if "folds" in report else "test"
    mentions = "gold mentions" if report["gold_mentions"] else "end to end"
    title = f"{report['corpus']}, {part}, {mentions}, attributes from {report['attributes']}"
    yield from CLUSTERS.show(report, title)
    if "link_types" in report:
        columns = ("links", "precision", "recall", "f1")
        rows = [(name, *map(row.get, columns)) for name, row in report["link_types"].items()]
        yield Table("Typed links", ("Type", "Gold links", "Precision", "Recall", "F1"), rows)
    yield from _comparison(report)


def _system(system: Figures, title: str) -> Iterator[Block]:
    yield (
        f"{title}: {system['learner']} with {len(system['features'])} features, trained on the "
        f"{system['size']} set ({system['positives']:,} + {system['negatives']:,} pairs).\n"
        f"Linking: {system['strategy']}-first within {system['window']} mentions, threshold "
        f"{system['threshold']:.3g} (CoNLL F1 {system['dev_conll_f1']:.2f} on dev).\n"
    )


def _comparison(report: Figures) -> Iterator[Block]:
    rows = [
        ("This system", *(report[name]["f1"] for name in SHOWN), report["conll_f1"]),
        ("All singletons", *_f1(report["all_singletons"])),
    ]
    if "slides" in report:
        rows.append(("Slides' SVM", *_slides(report["slides"])))
    yield Table("", ("F1", *HEADER), rows)
    if "slides" in report:
        yield "The slides use another split. They don't say which CEAF, so theirs stands under both."


def _grid(systems: Sequence[Figures]) -> Iterator[Block]:
    for features, group in groupby(systems, key=lambda system: system["features"]):
        rows: list[Sequence[object]] = []
        for system in group:
            rows.append((system["size"], system["learner"], system["window"], *_f1(system)))
            if system.get("slides"):
                rows.append(("", "(slides)", None, *_slides(system["slides"])))
        yield Table(f"Test F1, features: {features}", ("Set", "Learner", "Window", *HEADER), rows, labels=2)


def _tree(tree: Figures) -> Iterator[Block]:
    rules = [
        (" and ".join(rule["if"]) or "always", rule["pairs"], rule["coreferent"]) for rule in tree["rules"]
    ]
    title = f"A decision tree on the {tree['size']} set"
    yield Table(title, ("Top rules", "Pairs", "% coreferent"), rules)
    yield Table("", ("Feature", "% of the gain"), list(tree["importances"].items())[:IMPORTANCES])


def _f1(figures: Figures) -> list[float]:
    return [figures[name] for name in (*SHOWN, "conll_f1")]


def _slides(figures: Figures) -> list[float | None]:
    return [*(figures["ceaf" if name.startswith("ceaf") else name] for name in SHOWN), None]
