"""An ablation's tables."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..evaluation.catalogue import TASKS
from ..evaluation.task import Task
from ..experiments.summary import Summary, comparisons
from ..files import write_text
from ..tables import Block, Cell, Table, change, interval, p_value
from .markup import to_csv, to_latex, to_markdown
from .verdicts import notes, verdicts


def write_tables(summary: Summary, folder: Path) -> None:
    write_text(folder / "tables.md", to_markdown(ablation_blocks(summary)))
    write_text(folder / "tables.tex", to_latex(ablation_blocks(summary)))
    write_text(folder / "tables.csv", to_csv(figure_rows(summary)))


def ablation_blocks(summary: Summary) -> list[Block]:
    return [*ablation_tables(summary), *verdicts(summary), *notes(summary)]


def ablation_tables(summary: Summary) -> list[Table]:
    return [table for table in (*_scores(summary), _differences(summary), _sweep(summary)) if table.rows]


class _ArmFigures:
    def __init__(self, summary: Summary, key: str, task: Task):
        self.test_set, self.arms = summary["test_sets"][key], [arm["name"] for arm in summary["arms"]]
        self._figures, self._task = [arm["figures"][key] for arm in summary["arms"]], task

    def means(self, figure: str) -> list[float]:
        return [own[figure]["mean"] for own in self._figures]

    def cells(self, figure: str) -> list[Cell]:
        means = self.means(figure)
        return [
            Cell(
                _mean_and_spread(own),
                best=own["mean"] == max(means) > min(means) and figure not in self._task.unranked,
                significant=figure == self._task.main_figure
                and _is_significant(own.get("versus_baseline", {})),
            )
            for own in (arm[figure] for arm in self._figures)
        ]


def _scores(summary: Summary) -> Iterator[Table]:
    for task in TASKS:
        if keys := [key for key, own in summary["test_sets"].items() if own["kind"] == task.kind]:
            yield from task.arm_tables([_ArmFigures(summary, key, task) for key in keys])


def _differences(summary: Summary) -> Table:
    rows = []
    for title, name, own in comparisons(summary):
        test = (interval(own["interval"]), p_value(own["p_holm"]), f"±{own['needed']:.2f}")
        difference = change(own["difference"])._replace(significant=_is_significant(own))
        rows.append([title, name, difference, *(test if own["covers"] else [None] * len(test))])
    header = ["Test set", "Arm", "Diff.", "95% interval", "p", "Needed"]
    return Table(f"Differences from {summary['baseline']}", header, rows, labels=2)


def _sweep(summary: Summary) -> Table:
    rows = (
        (own["name"], Cell(_mean_and_spread(own["dev_f1"]), own["chosen"]), "yes" * own["chosen"])
        for own in summary["sweep"]
    )
    return Table("The sweep, on dev only", ["Setting", "Dev CoNLL F1", "Chosen"], rows)


def figure_rows(summary: Summary) -> list[dict[str, Any]]:
    """Every figure, unrounded, a row each."""
    rows = []
    for arm in summary["arms"]:
        for key, figures in arm["figures"].items():
            for name, own in figures.items():
                versus = own.get("versus_baseline", {})
                low, high = versus.get("interval", (None, None))
                rows.append(
                    {
                        "arm": arm["name"],
                        "corpus": summary["test_sets"][key]["corpus"],
                        "test_set": key,
                        "figure": name,
                        "seeds": len(own["by_seed"]),
                        "mean": own["mean"],
                        "std": own["std"],
                        "difference": versus.get("difference"),
                        "low": low,
                        "high": high,
                        **{column: versus.get(column) for column in ("p", "p_holm", "needed", "verdict")},
                    }
                )
    return rows


def _is_significant(versus: Mapping[str, Any]) -> bool:
    return versus.get("verdict") in ("better", "worse")


def _mean_and_spread(own: Mapping[str, Any]) -> str:
    return f"{own['mean']:.2f}" + ("" if own["std"] is None else f" ± {own['std']:.2f}")
