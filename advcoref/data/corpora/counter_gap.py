"""Counter-GAP: passages from books, each in four forms that differ in names and gender."""

from collections.abc import Sequence
from pathlib import Path

from ..faults import Faults
from ..formats.gap import GapExample, read_gap_files
from .download import Source
from .entry import Entry

FILE = "data/C-GAP.tsv"
FORMS = ("", "-control", "-swap-1", "-swap-2")  # end the IDs. The last two have the other gender


def read_counter_gap(paths: Sequence[Path], faults: Faults) -> list[GapExample]:
    """The rows of each quadruple follow one another, in the order of FORMS."""
    examples = {example.id: example for example in read_gap_files(paths, faults)}
    quadruples = dict.fromkeys(row_id.partition("-")[0] for row_id in examples)
    wanted = [name + form for name in quadruples for form in FORMS]
    for name in sorted(examples.keys() ^ wanted):
        faults.error(f"row {name} leaves its quadruple with other than four rows.")
    return [examples[name] for name in wanted if name in examples]


COUNTER_GAP = Entry(
    "Passages from books, with names and genders swapped",
    "MIT",
    "Counter-GAP: Xie, Kocijan, Lukasiewicz and Camburu (2023)",
    "counter-gap",
    lambda _: {"test": [FILE]},
    (
        Source(
            "x-zb/Counter-GAP/814755d15b64381a6be019f1a24200f519d551ff/",
            lambda _: [FILE],
            "c178c49da1453cbcb7966297ce19c10b5bed62803bf8aa0a2c358438486b124b",
        ),
    ),
    kind="counter-gap",
    read_rows=read_counter_gap,
)
