"""An ablation's tables, and its plot."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..core.errors import DataError
from ..core.files import write_text
from ..core.tables import Block, Cell, Table, change, interval, p_value
from ..evaluation.catalogue import TASKS
from ..evaluation.task import Task
from ..studies.analysis.summary import FILE, Summary, comparisons, measured_contrasts, read_summary
from .charts import Range, colour, interval_chart, standalone
from .markup import to_csv, to_latex, to_markdown
from .verdicts import notes, shown_finding, verdicts

PLOT = "differences.svg"
FINDING_COLOURS = {"helps": colour(1), "hurts": colour(2), "equivalent": colour(3), "undecided": colour(0)}


def write_tables(summary: Summary, folder: Path) -> list[str]:
    """Returns the files' names. With nothing to compare there is no plot."""
    blocks = ablation_blocks(summary)
    files = {
        "tables.md": to_markdown(blocks),
        "tables.csv": to_csv(figure_rows(summary)),
        "tables.tex": to_latex(blocks),
    }
    if chart := verdict_chart(summary):
        files[PLOT] = standalone(chart)
    (folder / PLOT).unlink(missing_ok=True)
    for name, text in files.items():
        write_text(folder / name, text)
    return list(files)


def redraw(folder: Path) -> list[str]:
    """`write_tables`, from the folder's own `ablation.json`."""
    try:
        return write_tables(read_summary(folder), folder)
    except (LookupError, TypeError, ValueError) as error:
        raise DataError(f"is damaged ({error!r}).", folder / FILE) from error


def verdict_chart(summary: Summary) -> str | None:
    """The contrasts, or if there are none each arm's differences from the baseline. The margin is shaded."""
    named = [(own["name"], own) for own in measured_contrasts(summary)]
    named = named or [(f"{arm} on {title}", own) for title, arm, own in comparisons(summary)]
    ranges = [
        Range(
            name,
            own["difference"],
            own["interval"],
            FINDING_COLOURS.get(own.get("finding", ""), colour(0)),
            own.get("margin", 0),
            shown_finding(own),
        )
        for name, own in named
    ]
    return interval_chart(ranges, "Difference, with its 95% interval", wide=True) if ranges else None


def ablation_blocks(summary: Summary) -> list[Block]:
    return [*ablation_tables(summary), *verdicts(summary), *notes(summary)]


def ablation_tables(summary: Summary) -> list[Table]:
    tables = (*_scores(summary), _differences(summary), _contrasts(summary), _sweep(summary))
    return [table for table in tables if table.rows]


class _ArmFigures:
    def __init__(self, summary: Summary, key: str, task: Task):
        self.test_set, self.arms = summary["test_sets"][key], [arm["name"] for arm in summary["arms"]]
        self._figures, self._task = [arm["figures"][key] for arm in summary["arms"]], task
        self.is_other_corpus = key.startswith("corpus:")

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
    rows = [((title, name), own) for title, name, own in comparisons(summary)]
    return _comparison_table(f"Differences from {summary['baseline']}", ("Test set", "Arm"), rows, summary)


def _contrasts(summary: Summary) -> Table:
    rows = [((own["name"],), own) for own in measured_contrasts(summary)]
    return _comparison_table("The planned contrasts", ("Contrast",), rows, summary)


def _comparison_table(
    title: str,
    labels: Sequence[str],
    rows: Sequence[tuple[Sequence[str], Mapping[str, Any]]],
    summary: Summary,
) -> Table:
    has_verdicts, has_dev = "margin" in summary, any("without_dev" in own for _, own in rows)

    def cells(own: Mapping[str, Any]) -> Iterator[object]:
        yield change(own["difference"])._replace(significant=_is_significant(own))
        last = shown_finding(own) if has_verdicts else f"±{own['needed']:.2f}"
        if has_verdicts and own["margin"] != summary["margin"]:
            last += f" (margin {own['margin']:g})"
        test = (interval(own["interval"]), p_value(own["p_holm"]), last)
        yield from test if own["covers"] else [None] * len(test)
        if has_dev:
            rest = own.get("without_dev")
            yield (
                rest and f"{change(rest['difference']).text} ± {rest['interval'][1] - rest['difference']:.2f}"
            )

    header = [*labels, "Diff.", "95% interval", "p", "Verdict" if has_verdicts else "Needed"]
    header += ["Without dev"] * has_dev
    return Table(title, header, ([*names, *cells(own)] for names, own in rows), labels=len(labels))


def _sweep(summary: Summary) -> Table:
    rows = (
        (own["name"], Cell(_mean_and_spread(own["dev_f1"]), own["chosen"]), "yes" * own["chosen"])
        for own in summary["sweep"]
    )
    return Table("The sweep, on dev only", ["Setting", "Dev CoNLL F1", "Chosen"], rows)


def figure_rows(summary: Summary) -> list[dict[str, Any]]:
    """Every figure and then every contrast, unrounded, a row each."""
    rows = []
    for arm in summary["arms"]:
        for key, figures in arm["figures"].items():
            for name, own in figures.items():
                versus = own.get("versus_baseline", {})
                rows.append(
                    {
                        "arm": arm["name"],
                        "corpus": summary["test_sets"][key]["corpus"],
                        "test_set": key,
                        "figure": name,
                        "seeds": len(own["by_seed"]),
                        "mean": own["mean"],
                        "std": own["std"],
                        **_comparison_columns(versus),
                    }
                )
    for own in measured_contrasts(summary):
        names = {"arm": " minus ".join(own["arms"]), "test_set": " minus ".join(own["tests"])}
        rows.append({**names, "figure": own["figure"], **_comparison_columns(own), "contrast": own["name"]})
    columns = dict.fromkeys(column for row in rows for column in row)
    return [columns | row for row in rows]


def _comparison_columns(versus: Mapping[str, Any]) -> dict[str, Any]:
    def bounds(own: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
        values = (own.get("difference"), *own.get("interval", (None, None)))
        return {
            prefix + name: value for name, value in zip(("difference", "low", "high"), values, strict=True)
        }

    tests = {column: versus.get(column) for column in ("p", "p_holm", "needed", "verdict")}
    tests |= {column: versus[column] for column in ("finding", "margin", "cannot_tell") if column in versus}
    return (
        bounds(versus) | tests | (bounds(rest, "without_dev_") if (rest := versus.get("without_dev")) else {})
    )


def _is_significant(versus: Mapping[str, Any]) -> bool:
    return versus.get("verdict") in ("better", "worse")


def _mean_and_spread(own: Mapping[str, Any]) -> str:
    return f"{own['mean']:.2f}" + ("" if own["std"] is None else f" ± {own['std']:.2f}")
