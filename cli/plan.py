from math import inf
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from advcoref.core.errors import AdvcorefError, DataError
from advcoref.core.tables import Table

from .checks import read_numbers
from .options import Repeated
from .output import JsonFlag, print_json, show


def command(
    pilot: Annotated[Path, Argument(metavar="DIR", help="The folder of a finished ablation.")],
    margin: Annotated[
        Repeated,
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
    from advcoref.studies.analysis.summary import read_summary
    from advcoref.studies.power import POWER, plan_runs

    margins, summary = read_numbers(margin, "--margin"), read_summary(pilot)
    if not all(0 < size < inf for size in margins):
        raise AdvcorefError("--margin takes numbers above zero.")
    margins, folds = margins or [summary.margin], summary.folds or 1
    try:
        needs = plan_runs(summary, margins)
    except (LookupError, TypeError) as error:
        raise DataError(f"holds a damaged ablation.json ({error!r}).", pilot) from error
    if as_json:
        print_json({"folds": summary.folds, "comparisons": list(map(vars, needs))})
        return

    def cell(seeds: int | None, reason: str | None) -> str:
        if not seeds:
            return "cannot tell" if reason else "out of reach"
        return f"{seeds:,}" + f" ({seeds * folds:,} runs)" * (folds > 1)

    rows = (
        [need.name, f"±{need.width:.2f}", f"±{need.floor:.2f}"]
        + [cell(seeds, need.cannot_tell) for seeds in need.seeds.values()]
        for need in needs
    )
    header = ["Comparison", "Pilot", "Floor", *(f"Margin {size:g}" for size in margins)]
    doubts = [f"The pilot cannot tell for {n.name}: {n.cannot_tell}." for n in needs if n.cannot_tell]
    notes = [
        f"With that many seeds, arms that do not differ come out equivalent {POWER:.0%} of the time. The "
        "counts allow for noise that the pilot may have missed, so a larger pilot often lowers them.",
        "The floor is what the choice of test documents leaves, however many seeds there are. A margin is "
        "out of reach if the true floor may well be too high for it. To lower the floor, "
        + ("test on more documents." if folds > 1 else "test on every document with --folds."),
    ]
    show([Table("Seeds needed for each arm", header, rows), *doubts, *notes])
