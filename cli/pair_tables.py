"""The tables of `pairs`."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from .output import print_table, say
from .scores import METRICS, print_scores

Figures = Mapping[str, Any]

SHOWN = ("muc", "bcubed", "ceafm", "ceafe", "blanc")
HEADER = (*map(METRICS.__getitem__, SHOWN), "CoNLL")
IMPORTANCES = 10


def print_report(report: Figures) -> None:
    if "grid" in report:
        _print_grid(report["grid"])
    for tree in report.get("trees", ()):
        _print_tree(tree)
    if "selection" in report:
        print_table(("Feature added", "Dev CoNLL F1"), report["selection"].items(), title="Forward selection")
    if "folds" in report:
        rows = [(number, fold["window"], *_f1(fold)) for number, fold in enumerate(report["folds"], 1)]
        print_table(("Fold", "Window", *HEADER), rows, title="F1 by fold")
    else:
        _print_system(report["system"], "Best on dev" if "grid" in report else "System")
    part = f"{report['sub_corpus']} cross-validated" if "folds" in report else "test"
    mentions = "gold mentions" if report["gold_mentions"] else "end to end"
    title = f"{report['corpus']}, {part}, {mentions}, attributes from {report['attributes']}"
    print_scores("clusters", report, title)
    if "link_types" in report:
        columns = ("links", "precision", "recall", "f1")
        rows = [(name, *map(row.get, columns)) for name, row in report["link_types"].items()]
        print_table(("Type", "Gold links", "Precision", "Recall", "F1"), rows, title="Typed links")
    _print_comparison(report)


def _print_system(system: Figures, title: str) -> None:
    say(
        f"{title}: {system['learner']} with {len(system['features'])} features, trained on the "
        f"{system['size']} set ({system['positives']:,} + {system['negatives']:,} pairs).\n"
        f"Linking: {system['strategy']}-first within {system['window']} mentions, threshold "
        f"{system['threshold']:.3g} (CoNLL F1 {system['dev_conll_f1']:.2f} on dev).\n"
    )


def _print_comparison(report: Figures) -> None:
    rows = [
        ("This system", *(report[name]["f1"] for name in SHOWN), report["conll_f1"]),
        ("All singletons", *_f1(report["all_singletons"])),
    ]
    if "slides" in report:
        rows.append(("Slides' SVM", *_slides(report["slides"])))
    print_table(("F1", *HEADER), rows)
    if "slides" in report:
        say("The slides use another split. They don't say which CEAF, so theirs stands under both.")


def _print_grid(cells: Sequence[Figures]) -> None:
    for features, group in groupby(cells, key=lambda cell: cell["features"]):
        rows: list[Sequence[object]] = []
        for cell in group:
            rows.append((cell["size"], cell["learner"], cell["window"], *_f1(cell)))
            if cell.get("slides"):
                rows.append(("", "(slides)", None, *_slides(cell["slides"])))
        print_table(("Set", "Learner", "Window", *HEADER), rows, title=f"Test F1, features: {features}")


def _print_tree(tree: Figures) -> None:
    rules = [
        (" and ".join(rule["if"]) or "always", rule["pairs"], rule["coreferent"]) for rule in tree["rules"]
    ]
    title = f"A decision tree on the {tree['size']} set"
    print_table(("Top rules", "Pairs", "% coreferent"), rules, title=title)
    print_table(("Feature", "% of the gain"), list(tree["importances"].items())[:IMPORTANCES])


def _f1(figures: Figures) -> list[float]:
    return [figures[name] for name in (*SHOWN, "conll_f1")]


def _slides(figures: Figures) -> list[float | None]:
    return [*(figures["ceaf" if name.startswith("ceaf") else name] for name in SHOWN), None]
