"""The parts of a report that come from what runs have stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..core.runs import Run
from ..core.tables import Table
from ..evaluation import Result
from ..evaluation.store import read_attacks
from ..studies.analysis.summary import Summary, comparisons, measured_contrasts
from .ablation import verdict_chart
from .attacks import attack_charts
from .charts import Chart, Line, Range, interval_chart, line_chart
from .results import attack_table
from .verdicts import shown_finding


@dataclass(frozen=True)
class Series:
    """One run, or one arm's runs."""

    name: str
    colour: str
    runs: Sequence[Run]


def learning_curves(systems: Sequence[Series]) -> list[Chart]:
    histories = [(system.colour, run.read_history()) for system in systems for run in system.runs]

    def lines(key: str) -> list[Line]:
        found = ((own, [row for row in history if key in row]) for own, history in histories)
        return [Line([r["step"] for r in rows], [r[key] for r in rows], own) for own, rows in found if rows]

    plots = (("dev_f1", "Score on dev", "CoNLL F1"), ("clean_loss", "Clean training loss", "Loss per word"))
    return [Chart(title, line_chart(lines(key), "Step", unit)) for key, title, unit in plots if lines(key)]


def attack_curves(systems: Sequence[Series]) -> tuple[list[Chart], list[Table]]:
    """A chart for each adversary and test set, and a table for each curve."""
    found = [
        (system, run, own) for system in systems for run in system.runs for own in read_attacks(run).values()
    ]
    tables = [
        attack_table(attack, model=f"{system.name}, seed {run.read_record().config['seed']}")
        for system, run, attack in found
    ]
    return attack_charts((system.colour, attack) for system, _, attack in found), tables


def arm_differences(summary: Summary, systems: Sequence[Series]) -> list[Chart]:
    colours = {system.name: system.colour for system in systems}
    ranges: dict[str, list[Range]] = {}
    for title, name, versus in comparisons(summary):
        ranges.setdefault(title, []).append(
            Range(
                name,
                versus["difference"],
                versus["interval"],
                colours[name],
                versus.get("margin", 0),
                shown_finding(versus),
            )
        )
    label = f"Difference in F1 from {summary['baseline']}"
    charts = [Chart(title, interval_chart(own, label)) for title, own in ranges.items()]
    if measured_contrasts(summary) and (contrasts := verdict_chart(summary)):
        charts.insert(0, Chart("The planned contrasts", contrasts))
    return charts


def genre_table(genres: Mapping[str, Mapping[str, Mapping[str, float]]]) -> Table:
    """`genres` is by system, and then by genre."""
    first = next(iter(genres.values()), {})
    rows = (
        (name, first[name]["documents"], *(own[name]["conll_f1"] for own in genres.values()))
        for name in first
    )
    return Table("CoNLL F1 by genre", ["Genre", "Documents", *genres], rows)


def renaming_differences(results: Mapping[str, Result], colour: str) -> list[Chart]:
    figures = {
        name: own.details["figures"][own.task.main_figure] for name, own in results.items() if own.variant
    }
    ranges = [Range(name, own["change"], own["interval"], colour) for name, own in figures.items()]
    return [Chart("What new names cost", interval_chart(ranges, "Change in F1"))] if ranges else []
