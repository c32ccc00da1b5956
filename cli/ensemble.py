from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .output import JsonFlag
from .train import print_run


def command(
    runs: Annotated[list[str], Argument(metavar="RUN RUN...", help="Finished runs, or ready models.")],
    out: Annotated[Path | None, Option(help="Its folder.  [default: a new one under runs/]")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Join runs into one model, which averages their networks over one pass of the encoder.

    They need the same settings and the same encoder weights. The first run's dev split fits the threshold.

    \b
    Example:
      advcoref ensemble runs/seed0 runs/seed1 runs/seed2 --out runs/joined
    """
    from advcoref.api.training import ensemble

    print_run(ensemble(runs, out=out), as_json)
