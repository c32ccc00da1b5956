"""The parts of a report that come from what runs have stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..core.runs import Run
from ..core.tables import Table
from ..evaluation import Result
from ..evaluation.store import read_results
from ..robustness.results import Curve
from ..studies.analysis.summary import GenreScore, Summary
from .ablation import as_range, verdict_chart
from .attacks import attack_charts, attack_table
from .charts import Chart, Line, Range, interval_chart, line_chart


@dataclass(frozen=True)
class Series:
    """One run, or one arm's runs."""

    name: str
    colour: str
    runs: Sequence[Run]


def learning_curves(systems: Sequence[Series]) -> list[Chart]:
    histories = [(system.colour, run.read_history()) for system in systems for run in system.runs]

    def lines(key: str) -> list[Line]:
        curves = ((colour, [row for row in history if key in row]) for colour, history in histories)
        return [
            Line([r["step"] for r in rows], [r[key] for r in rows], colour) for colour, rows in curves if rows
        ]

    plots = (("dev_f1", "Score on dev", "CoNLL F1"), ("clean_loss", "Clean training loss", "Loss per word"))
    return [
        Chart(title, line_chart(lines(key), "Step", unit, _legend(systems)))
        for key, title, unit in plots
        if lines(key)
    ]


def _legend(systems: Sequence[Series]) -> dict[str, str]:
    return {system.name: system.colour for system in systems}


def attack_curves(systems: Sequence[Series]) -> tuple[list[Chart], list[Table]]:
    """A chart for each adversary and test set, and a table for each curve."""
    found = [
        (system, run, curve)
        for system in systems
        for run in system.runs
        for curve in read_results(run, Curve).values()
    ]
    tables = [
        attack_table(attack, model=f"{system.name}, seed {run.read_record().config['seed']}")
        for system, run, attack in found
    ]
    return attack_charts([(system.colour, attack) for system, _, attack in found], _legend(systems)), tables


def arm_differences(summary: Summary, systems: Sequence[Series]) -> list[Chart]:
    colours = _legend(systems)
    ranges: dict[str, list[Range]] = {}
    for title, arm, versus in summary.comparisons():
        ranges.setdefault(title, []).append(as_range(arm, versus)._replace(colour=colours[arm]))
    label = f"Difference in F1 from {summary.baseline}"
    charts = [Chart(title, interval_chart(arms, label)) for title, arms in ranges.items()]
    if summary.measured_contrasts and (contrasts := verdict_chart(summary)):
        charts.insert(0, Chart("The planned contrasts", contrasts))
    return charts


def genre_table(genres: Mapping[str, Mapping[str, GenreScore]]) -> Table:
    """`genres` is by system, and then by genre."""
    first = next(iter(genres.values()), {})
    rows = (
        (name, first[name].documents, *(system[name].conll_f1 for system in genres.values()))
        for name in first
    )
    return Table("CoNLL F1 by genre", ["Genre", "Documents", *genres], rows)


def renaming_differences(results: Mapping[str, Result], colour: str) -> list[Chart]:
    figures = {
        name: result.details["figures"][result.task.main_figure]
        for name, result in results.items()
        if result.variant
    }
    ranges = [Range(name, figure["change"], figure["interval"], colour) for name, figure in figures.items()]
    return [Chart("What new names cost", interval_chart(ranges, "Change in F1"))] if ranges else []
