"""An ablation's plan, its tables and its plot."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import DataError
from ..core.files import write_text
from ..core.tables import Block, Cell, Table, change, interval, p_value
from ..data.destination import sparing_edits
from ..evaluation.catalogue import TASKS
from ..evaluation.task import Task
from ..studies.analysis.summary import FILE, Comparison, Difference, Spread, Summary, read_summary
from .charts import Plot, Range, colour, interval_chart, write_plot
from .latex import to_latex
from .markup import to_csv, to_markdown
from .verdicts import notes, shown_finding, verdicts

if TYPE_CHECKING:
    from ..studies.running.ablation import Forecast

MOST_COLUMNS = 5  # with more runs an arm than this, the plan counts them
TABLE_FILES, PLOT_FILES = ("tables.md", "tables.csv", "tables.tex"), ("differences.svg", "differences.pdf")
FINDING_COLOURS = {"helps": colour(1), "hurts": colour(2), "equivalent": colour(3)}


def write_tables(summary: Summary, folder: Path) -> list[str]:
    """Returns the files' names. With nothing to compare there is no plot."""
    blocks, plot = ablation_blocks(summary), verdict_chart(summary)
    texts = to_markdown(blocks), to_csv(figure_rows(summary)), to_latex(_for_paper(summary), "ablation")
    with sparing_edits("ablate", [folder / name for name in (*TABLE_FILES, *PLOT_FILES)]):
        for name, text in zip(TABLE_FILES, texts, strict=True):
            write_text(folder / name, text)
        write_plot(plot, folder / PLOT_FILES[0])
    return [*TABLE_FILES, *(PLOT_FILES if plot else ())]


def _for_paper(summary: Summary) -> Iterator[Table]:
    """The notes do not go with these, so each title says what its figures are."""
    for table in ablation_tables(summary):
        if "p" in table.header:
            table.title += ". p is two-sided, with Holm's correction"
        elif len(summary.seeds) > 1:
            table.title += f". Mean ± standard deviation over {len(summary.seeds)} seeds"
        yield table


def redraw(folder: Path) -> list[str]:
    """`write_tables`, from the folder's own `ablation.json`."""
    try:
        return write_tables(read_summary(folder), folder)
    except (LookupError, TypeError, ValueError) as error:
        raise DataError(f"is damaged ({error!r}).", folder / FILE) from error


def plan_blocks(forecast: "Forecast") -> list[Block]:
    plan, seconds = forecast.plan, forecast.seconds
    states = {
        setting.name: [forecast.states[job] for job in plan.jobs_of(setting)] for setting in plan.candidates
    }
    header = [str(job.replicate).capitalize() for job in plan.jobs_of(plan.candidates[0])]
    if len(header) > MOST_COLUMNS:
        header = ["Runs"]
        states = {
            name: [", ".join(f"{n} {state}" for state, n in Counter(row).items())]
            for name, row in states.items()
        }
    title = f"Plan: {plan.jobs[0].config.preset} on {plan.corpus.name}, in {plan.folder}"
    pending = sum(state.startswith("to ") for state in forecast.states.values())
    parts = ", ".join(f"{stage} {_roughly(time)}" for stage, time in seconds._asdict().items() if time)
    return [
        Table(title, ["Arm", *header], ([name, *row] for name, row in states.items()), 1 + len(header)),
        f"Runs to train: {pending} of {len(plan.jobs)}, {forecast.processes} at a time. "
        f"Estimate: {_roughly(sum(seconds))}{f' ({parts})' if parts else ''}.",
    ]


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s" if seconds >= 1 else "under 1 s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


def verdict_chart(summary: Summary) -> Plot | None:
    """The contrasts, or if there are none each arm's differences from the baseline. The margin is shaded."""
    ranges = [as_range(contrast.name, contrast) for contrast in summary.measured_contrasts]
    ranges = ranges or [as_range(f"{arm} on {title}", versus) for title, arm, versus in summary.comparisons()]
    return interval_chart(ranges, "Difference, with its 95% interval", wide=True) if ranges else None


def as_range(label: str, versus: Comparison) -> Range:
    shade = FINDING_COLOURS.get(versus.finding, colour(0))
    return Range(label, versus.difference, versus.interval, shade, versus.margin, shown_finding(versus))


def ablation_blocks(summary: Summary) -> list[Block]:
    return [*ablation_tables(summary), *verdicts(summary), *notes(summary)]


def ablation_tables(summary: Summary) -> list[Table]:
    tables = (*_scores(summary), _differences(summary), _contrasts(summary), _sweep(summary))
    return [table for table in tables if table.rows]


class _ArmFigures:
    def __init__(self, summary: Summary, key: str, task: Task):
        self.test_set: Mapping[str, Any] = summary.test_sets[key].to_json()
        self.arms, self.is_other_corpus = [arm.name for arm in summary.arms], key.startswith("corpus:")
        self._figures, self._task = [arm.figures[key] for arm in summary.arms], task
        # An arm that lost its worst seeds to failed runs would look best.
        self._are_whole = all(arm.seeds == summary.seeds for arm in summary.arms)

    def means(self, figure: str) -> list[float]:
        return [arm[figure].mean for arm in self._figures]

    def cells(self, figure: str) -> list[Cell]:
        means, is_main = self.means(figure), figure == self._task.main_figure
        is_ranked = figure not in self._task.unranked and self._are_whole
        cells = []
        for spread in (arm[figure] for arm in self._figures):
            is_best = is_ranked and spread.mean == max(means) > min(means)
            is_starred = is_main and spread.versus_baseline and spread.versus_baseline.is_significant
            cells.append(Cell(_mean_and_spread(spread), is_best, bool(is_starred)))
        return cells


def _scores(summary: Summary) -> Iterator[Table]:
    for task in TASKS:
        if keys := [key for key, test_set in summary.test_sets.items() if test_set.kind == task.kind]:
            yield from task.arm_tables([_ArmFigures(summary, key, task) for key in keys])


def _differences(summary: Summary) -> Table:
    rows = [((title, arm), versus) for title, arm, versus in summary.comparisons()]
    return _comparison_table(
        f"Differences from {summary.baseline}", ("Test set", "Arm"), rows, summary.margin
    )


def _contrasts(summary: Summary) -> Table:
    rows = [((contrast.name,), contrast) for contrast in summary.measured_contrasts]
    return _comparison_table("The planned contrasts", ("Contrast",), rows, summary.margin)


def _comparison_table(
    title: str, labels: Sequence[str], rows: Sequence[tuple[Sequence[str], Comparison]], usual_margin: float
) -> Table:
    has_dev = any(versus.without_dev for _, versus in rows)

    def cells(versus: Comparison) -> Iterator[object]:
        yield change(versus.difference)._replace(significant=versus.is_significant)
        verdict = shown_finding(versus) + f" (margin {versus.margin:g})" * (versus.margin != usual_margin)
        test = (interval(versus.interval), p_value(versus.p_holm), verdict)
        yield from test if versus.covers else [None] * len(test)
        if has_dev:
            rest = versus.without_dev
            yield rest and f"{change(rest.difference).text} ± {rest.interval[1] - rest.difference:.2f}"

    header = [*labels, "Diff.", "95% interval", "p", "Verdict", *["Without dev"] * has_dev]
    return Table(title, header, ([*names, *cells(versus)] for names, versus in rows), labels=len(labels))


def _sweep(summary: Summary) -> Table:
    rows = (
        (setting.name, Cell(_mean_and_spread(setting.dev_f1), setting.chosen), "yes" * setting.chosen)
        for setting in summary.sweep
    )
    return Table("The sweep, on dev only", ["Setting", "Dev CoNLL F1", "Chosen"], rows)


def figure_rows(summary: Summary) -> list[dict[str, Any]]:
    """Every figure and then every contrast, unrounded, a row each."""
    rows = [
        {
            "arm": arm.name,
            "corpus": summary.test_sets[key].corpus,
            "test_set": key,
            "figure": name,
            "seeds": len(spread.by_seed),
            "mean": spread.mean,
            "std": spread.std,
            **_comparison_columns(spread.versus_baseline),
        }
        for arm in summary.arms
        for key, figures in arm.figures.items()
        for name, spread in figures.items()
    ]
    for contrast in summary.measured_contrasts:
        names = {"arm": " minus ".join(contrast.arms), "test_set": " minus ".join(contrast.tests)}
        rows.append(
            names | {"figure": contrast.figure, **_comparison_columns(contrast), "contrast": contrast.name}
        )
    columns = dict.fromkeys(column for row in rows for column in row)
    return [columns | row for row in rows]


def _comparison_columns(versus: Comparison | None) -> dict[str, Any]:
    def bounds(measured: Difference, prefix: str = "") -> dict[str, float]:
        low, high = measured.interval
        return {f"{prefix}difference": measured.difference, f"{prefix}low": low, f"{prefix}high": high}

    if not versus:
        return dict.fromkeys(("difference", "low", "high", "p", "p_holm", "needed", "verdict"))
    tests = {"p", "p_holm", "needed", "verdict", "finding", "margin", "cannot_tell"}
    columns = bounds(versus) | versus.model_dump(include=tests, exclude_unset=True)
    return columns | (bounds(versus.without_dev, "without_dev_") if versus.without_dev else {})


def _mean_and_spread(spread: Spread) -> str:
    return f"{spread.mean:.2f}" + ("" if spread.std is None else f" ± {spread.std:.2f}")
