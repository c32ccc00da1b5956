"""Tables of results, renamings and comparisons. The terminal, the page and the card share them."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..core.tables import Block, Table, change, interval
from ..evaluation import Result
from ..evaluation.catalogue import TASKS

RENAMED_CHAINS = "Renamed chains"


def conditions(name: str, result: Result) -> str:
    """What sets a result that is stored under `name` apart from the standard measurement on its split."""
    settings = [f"{setting}={value}" for setting, value in sorted(result.settings.items())]
    version = result.data_hash[:8]  # ends the name of a result on other data of the same name
    return ", ".join(filter(None, [result.variant, *settings, f"data {version}" * (version in name)]))


def result_title(name: str, result: Result) -> str:
    special = conditions(name, result)
    return f"{result.corpus}, {result.split}" + (f" ({special})" if special else "")


def one_result(result: Result) -> Iterator[Block]:
    title = f"{result.corpus}, {result.split}"
    if result.variant:
        title += f", renamed (mean over seeds {', '.join(map(str, result.details['seeds']))})"
    yield from result.task.show(result.summary(), title)
    if result.variant:
        yield renaming_table(result)
        yield from leakage(result.details["renaming"])


def stored_results(results: Mapping[str, Result]) -> Iterator[Block]:
    """A table for each task, with a row for each result. Then one for each set of new names."""
    for task in TASKS:
        rows = {
            result_title(name, result): task.row(result.scores).values()
            for name, result in results.items()
            if result.task is task
        }
        if rows:
            header = ["Data", *(label for label, _ in next(iter(rows.values())))]
            yield Table(
                task.title, header, ([title, *(value for _, value in row)] for title, row in rows.items())
            )
            yield from task.legend
    for name, result in results.items():
        if result.variant:
            yield renaming_table(result, f" on {result_title(name, result)}")


def renaming_table(result: Result, where: str = "") -> Table:
    figures = {result.task.labels[name]: values for name, values in result.details["figures"].items()}
    if chains := result.details.get("renamed_chains"):
        figures[f"{RENAMED_CHAINS} ({chains['count']:,})"] = chains
    rows = (
        (label, row["original"], row["mean"], row["std"], change(row["change"]), interval(row["interval"]))
        for label, row in figures.items()
    )
    header = ("Figure", "Original", "Renamed", "SD over seeds", "Change", "95% interval")
    title = f"What new names cost{where}, over {len(result.details['seeds'])} set(s) of names"
    return Table(title, header, rows)


def leakage(report: Mapping[str, Any]) -> Iterator[Block]:
    """From `Renamed.report` or `RenamedGap.report`."""
    groups = {"all": report["leakage"], **{name: report["leakage"][name] for name in ("renamed", "kept")}}
    yield Table(
        "Leakage: names of people and places that also head a mention in training",
        ("Names", "Count", "Before (%)", "After (%)"),
        ((name, group["names"], group["before"], group["after"]) for name, group in groups.items()),
    )
    if "examples" in report:
        yield "Made {replacements:,} replacements in {examples:,} snippets.".format_map(report)
    else:
        chains = "{renamed_chains:,} of {chains:,} chains".format_map(report)
        yield f"Made {report['replacements']:,} replacements in {chains}."
        if kept := ", ".join(f"{count:,} ({reason})" for reason, count in report["kept_chains"].items()):
            yield f"Named chains kept: {kept}."
        yield f"Heads: {report['heads']}. Entities: {report['entities']}."
    yield f"Name sources: {', '.join(source['name'] for source in report['sources'])}."
