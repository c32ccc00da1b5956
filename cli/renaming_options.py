"""The options that `no-leakage` and `evaluate --no-leakage` share."""

from pathlib import Path
from typing import Annotated

from typer import Option

TrainData = Annotated[
    str | None,
    Option("--train-data", metavar="D", help="The training corpus, whose words no new name may be."),
]
Pool = Annotated[
    str,
    Option(
        "--pool", metavar="unseen|seen", help="Draw names that training lacks, or as a control, those it has."
    ),
]
Scope = Annotated[
    str,
    Option(
        "--scope",
        metavar="mentions|all",
        help="Rename within chains, as the paper does, or also a name's other occurrences and the speakers.",
    ),
]
Geonames = Annotated[
    list[Path] | None,
    Option("--geonames", metavar="PATH", help="A GeoNames dump, or a folder of them. May be repeated."),
]
GenderMargin = Annotated[
    float,
    Option(
        "--gender-margin",
        metavar="0..0.5",
        help="How far from a half a first name's male share must lie: 0 in the paper, 0.2 in its code.",
    ),
]
