from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from advcoref.errors import AdvcorefError, DataError

from .output import JsonFlag, print_json, show


def command(
    pilot: Annotated[Path, Argument(metavar="DIR", help="The folder of a finished ablation.")],
    margin: Annotated[
        list[str] | None,
        Option(metavar="X,Y,...", help="The smallest differences that matter.  [default: the pilot's]"),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Say how many seeds an ablation needs to reach a verdict, from a pilot's noise.

    \b
    Example:
      advcoref ablate --adversary robust --folds 5 --seeds 2 --out pilot
      advcoref plan pilot --margin 0.5,1,2
    """
    from math import inf

    from advcoref.experiments.arms import read_numbers
    from advcoref.experiments.planner import POWER, SHARE_OF_MARGIN, plan_runs
    from advcoref.experiments.summary import read_summary
    from advcoref.tables import Table

    margins, summary = read_numbers(margin or [], "--margin"), read_summary(pilot)
    if not all(0 < own < inf for own in margins):
        raise AdvcorefError("--margin takes numbers above zero.")
    margins, folds = margins or [summary.get("margin", 0)], summary.get("folds") or 1
    try:
        needs = plan_runs(summary, margins)
    except (LookupError, TypeError) as error:
        raise DataError(f"holds a damaged ablation.json ({error!r}).", pilot) from error
    if as_json:
        print_json({"folds": summary["folds"], "comparisons": list(map(vars, needs))})
        return

    def cell(seeds: int | None) -> str:
        return f"{seeds:,}" + f" ({seeds * folds:,} runs)" * (folds > 1) if seeds else "out of reach"

    rows = (
        [own.name, f"±{own.width:.2f}", f"±{own.floor:.2f}", *map(cell, own.seeds.values())] for own in needs
    )
    header = ["Comparison", "Pilot", "Floor", *(f"Margin {own:g}" for own in margins)]
    notes = [
        f"That many seeds narrow the 95% interval to {SHARE_OF_MARGIN:.1f} of the margin. Arms that do not "
        f"differ then come out equivalent {POWER:.0%} of the time. A small pilot's noise is itself noisy, so "
        "take the counts as rough, and a floor near zero as unmeasured.",
        "The floor is what the choice of test documents leaves, however many seeds there are. To lower it, "
        + ("test on more documents." if folds > 1 else "test on every document with --folds."),
    ]
    show([Table("Seeds needed for each arm", header, rows), *notes])
