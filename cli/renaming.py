"""The options and the report that `no-leakage` and `evaluate --no-leakage` share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from .output import print_table, say

TrainData = Annotated[
    str | None,
    typer.Option("--train-data", metavar="D", help="The training corpus, whose words no new name may be."),
]
Pool = Annotated[
    str,
    typer.Option(
        "--pool", metavar="unseen|seen", help="Draw names that training lacks, or as a control, those it has."
    ),
]
Scope = Annotated[
    str,
    typer.Option(
        "--scope",
        metavar="mentions|all",
        help="Rename within chains, as the paper does, or also a name's other occurrences and the speakers.",
    ),
]
Geonames = Annotated[
    list[Path] | None,
    typer.Option("--geonames", metavar="PATH", help="A GeoNames dump, or a folder of them. May be repeated."),
]
GenderMargin = Annotated[
    float,
    typer.Option(
        "--gender-margin",
        metavar="0..0.5",
        help="How far from a half a first name's male share must lie: 0 in the paper, 0.2 in its code.",
    ),
]


def print_leakage(report: Mapping[str, Any]) -> None:
    """Show `Renamed.report` or `RenamedGap.report`."""
    leakage = report["leakage"]
    groups = {"all": leakage, "renamed": leakage["renamed"], "kept": leakage["kept"]}
    print_table(
        ("Names", "Count", "Before (%)", "After (%)"),
        [(name, group["names"], group["before"], group["after"]) for name, group in groups.items()],
        title="Leakage: names of people and places that also head a mention in training",
    )
    if "examples" in report:
        say(f"Made {report['replacements']:,} replacements in {report['examples']:,} snippets.")
    else:
        say(
            f"Made {report['replacements']:,} replacements in {report['renamed_chains']:,} "
            f"of {report['chains']:,} chains."
        )
        if kept := ", ".join(f"{count:,} ({reason})" for reason, count in report["kept_chains"].items()):
            say(f"Named chains kept: {kept}.")
        say(f"Heads: {report['heads']}. Entities: {report['entities']}.")
    say(f"Name sources: {', '.join(source['name'] for source in report['sources'])}.")
