"""The options that `score`, `evaluate` and `compare` share."""

from typing import Annotated

from typer import Option

Singletons = Annotated[
    bool,
    Option(
        "--singletons/--no-singletons",
        help="Keep clusters of one mention, as the reference scorer does, or drop them from both sides.",
    ),
]

KeySplit = Annotated[
    str | None,
    Option("--split", metavar="S", help="The split of KEY, if it is a corpus.  [default: test]"),
]
