"""Prints the tables of docs/results/claims.md, and draws its plot: python scripts/claim_tables.py"""

import json
from pathlib import Path

from advcoref.core.files import write_text
from advcoref.core.tables import Cell, Table, p_value
from advcoref.reports.ablation import as_range
from advcoref.reports.charts import interval_chart, standalone
from advcoref.reports.markup import to_markdown
from advcoref.reports.verdicts import shown_finding
from advcoref.studies.analysis.summary import Comparison, Spread, read_summary

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "results"
ORIGINAL, NEW_NAMES, GAP = "OntoGUM", "OntoGUM, new names", "GAP"
ABLATION_TESTS = {"original": ORIGINAL, "no_leakage": NEW_NAMES, "gap": GAP, "gap_renamed": "GAP, new names"}
STRESS_TESTS = {"clean": ORIGINAL, "rename": NEW_NAMES, "gap": GAP, "typos": "OntoGUM, typos"}


def from_ablation(folder):
    """For each row's label, the figure without FGSM and with it."""
    arms = {arm.name: arm.figures for arm in read_summary(RESULTS / folder).arms}
    both = arms["none"], arms["fgsm-span"]
    rows = {label: [next(iter(arm[test].values())) for arm in both] for test, label in ABLATION_TESTS.items()}
    return rows | {f"GAP, {name}": [arm["gap"][name] for arm in both] for name in ("masculine", "feminine")}


def from_fastcoref():
    rows = {}
    for name, test in json.loads((RESULTS / "fastcoref.json").read_bytes())["tests"].items():
        fgsm = Spread.from_json(test["fgsm"] | {"versus_baseline": test["comparison"]})
        rows[STRESS_TESTS[name]] = [Spread.from_json(test["none"]), fgsm]
    return rows


def systems():
    networks = {"Head-first": from_ablation("head-first"), "Span": from_ablation("base-study")}
    return networks | {"fastcoref": from_fastcoref()}


def side_by_side(title, labels, cell):
    columns = systems()
    rows = [
        [label, *(cell(*rows[label]) if label in rows else None for rows in columns.values())]
        for label in labels
    ]
    return Table(title, ["Test set", *columns], rows)


def difference(_, fgsm):
    versus: Comparison = fgsm.versus_baseline
    size = f"{versus.difference:+.2f} ± {versus.interval[1] - versus.difference:.2f}"
    return Cell(f"{size}, {shown_finding(versus)} (p\N{NO-BREAK SPACE}{p_value(versus.p_holm)})")


def tables():
    tested = list(dict.fromkeys([*ABLATION_TESTS.values(), *STRESS_TESTS.values()]))
    return [
        side_by_side("FGSM less ordinary training", tested, difference),
        side_by_side(
            "F1 without FGSM, and with it",
            [*tested, "GAP, masculine", "GAP, feminine"],
            lambda none, fgsm: f"{none.mean:.2f}, {fgsm.mean:.2f}",
        ),
    ]


def plot():
    columns = systems()
    ranges = [
        as_range(f"{label}: {name}", rows[label][1].versus_baseline)
        for label in (ORIGINAL, NEW_NAMES, GAP)
        for name, rows in columns.items()
        if not rows[label][1].versus_baseline.cannot_tell
    ]
    return interval_chart(ranges, "FGSM less ordinary training, with its 95% interval", wide=True)


if __name__ == "__main__":
    print(to_markdown(tables()))
    write_text(ROOT / "docs" / "results" / "claims.svg", standalone(plot().svg))
