"""The parts of a report that come from what runs have stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..runs import Run
from .attack import attack_table
from .charts import Line, Range, interval_chart, line_chart
from .summary import Summary
from .tables import MAIN_FIGURES, Cell, Table, comparisons, figure, interval


@dataclass(frozen=True)
class System:
    """One run, or one arm's runs."""

    name: str
    colour: str
    runs: Sequence[Run]


class Chart(NamedTuple):
    caption: str
    svg: str


def learning_curves(systems: Sequence[System]) -> list[Chart]:
    histories = [(system.colour, run.read_history()) for system in systems for run in system.runs]

    def lines(key: str) -> list[Line]:
        found = ((own, [row for row in history if key in row]) for own, history in histories)
        return [Line([r["step"] for r in rows], [r[key] for r in rows], own) for own, rows in found if rows]

    plots = (("dev_f1", "Score on dev", "CoNLL F1"), ("clean_loss", "Clean training loss", "Loss per word"))
    return [Chart(title, line_chart(lines(key), "Step", unit)) for key, title, unit in plots if lines(key)]


def attack_curves(systems: Sequence[System]) -> tuple[list[Chart], list[Table]]:
    """A chart for each adversary and test set, and a table for each curve."""
    lines: dict[str, list[Line]] = {}
    tables = []
    for system in systems:
        for run in system.runs:
            for result in (own for own in run.read_results().values() if own.get("kind") == "attack"):
                caption = f"{result['adversary']} on {result['corpus']}, {result['split']}"
                for key in (key for key in ("curve", "noise") if result[key]):
                    xs, ys = ([point[name] for point in result[key]] for name in ("eps", "conll_f1"))
                    lines.setdefault(caption, []).append(Line(xs, ys, system.colour, dashed=key == "noise"))
                seed = run.read_record().config["seed"]
                tables.append(attack_table(result, model=f"{system.name}, seed {seed}"))
    charts = [
        Chart(caption, line_chart(own, "eps", "CoNLL F1", from_zero_by_ratios=True))
        for caption, own in lines.items()
    ]
    return charts, tables


def arm_differences(summary: Summary, systems: Sequence[System]) -> list[Chart]:
    colours = {system.name: system.colour for system in systems}
    ranges: dict[str, list[Range]] = {}
    for title, name, versus in comparisons(summary):
        ranges.setdefault(title, []).append(
            Range(name, versus["difference"], versus["interval"], colours[name])
        )
    label = f"Difference in F1 from {summary['baseline']}"
    return [Chart(title, interval_chart(own, label)) for title, own in ranges.items()]


def genre_table(genres: Mapping[str, Mapping[str, Mapping[str, float]]]) -> Table:
    """`genres` is by system, and then by genre."""
    rows = [
        [
            Cell(genre),
            figure(first["documents"], ",d"),
            *(figure(own[genre]["conll_f1"]) for own in genres.values()),
        ]
        for genre, first in next(iter(genres.values()), {}).items()
    ]
    return Table("CoNLL F1 by genre", ["Genre", "Documents", *genres], rows)


def run_tables(results: Mapping[str, Mapping[str, Any]]) -> list[Table]:
    """What `train` and `evaluate` have stored in one run."""
    clusters, gap = [], []
    for name, result in results.items():
        scores = result.get("scores", {})
        if result.get("kind") == "gap":
            f1 = [scores[group]["f1"] for group in ("masculine", "feminine", "overall")]
            gap.append(
                [Cell(name), *map(figure, [*f1, scores["bias"], scores["always_true"]["overall"]["f1"]])]
            )
        elif "muc" in scores:
            f1 = [scores[metric]["f1"] for metric in ("muc", "bcubed", "ceafe", "lea")]
            clusters.append([Cell(name), *map(figure, [*f1, scores["conll_f1"]])])
    renaming = [
        [
            Cell(name),
            figure(own["original"]),
            figure(own["mean"]),
            figure(own["change"], "+z.2f"),
            interval(own["interval"]),
        ]
        for name, own in _renamings(results).items()
    ]
    tables = [
        Table("F1 on chains", ["Test set", "MUC", "B³", "CEAF-e", "LEA", "CoNLL"], clusters),
        Table("F1 on pronoun-name pairs", ["Test set", "M", "F", "O", "Bias", "Always TRUE"], gap),
        Table("What new names cost", ["Test set", "Original", "Renamed", "Change", "95% interval"], renaming),
    ]
    return [table for table in tables if table.rows]


def renaming_differences(results: Mapping[str, Mapping[str, Any]], colour: str) -> list[Chart]:
    ranges = [
        Range(name, own["change"], own["interval"], colour) for name, own in _renamings(results).items()
    ]
    return [Chart("What new names cost", interval_chart(ranges, "Change in F1"))] if ranges else []


def _renamings(results: Mapping[str, Mapping[str, Any]]) -> dict[str, Mapping[str, Any]]:
    renamed = {name: result for name, result in results.items() if result.get("variant") == "no-leakage"}
    return {name: result["figures"][MAIN_FIGURES[result["kind"]]] for name, result in renamed.items()}
