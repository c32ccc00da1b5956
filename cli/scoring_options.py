"""The options that `score`, `evaluate` and `compare` share."""

from typing import Annotated, Literal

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


ResponseFields = Annotated[
    list[str] | None,
    Option(
        "--response-field",
        metavar="NAME",
        help="Where a response has its answers, if that is in doubt: a field of JSON Lines, or for GAP two "
        "columns as A,B. `compare` takes one for each response.",
    ),
]

Match = Annotated[
    Literal["exact", "head"] | None,
    Option(
        help="Pair mentions as the CorefUD scorer does, with gaps and zeros: by all their words, or by heads."
    ),
]

DataLanguage = Annotated[
    str | None,
    Option("--language", metavar="CODE", help="Of your own files, as in es.  [default: told from the text]"),
]
