"""The options that several commands share. `model_options` and `training_options` have the rest."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

Repeated = list[str] | None

# Data
Data = Annotated[str | None, Option(metavar="D", help="A corpus's name or a path.  [default: ontogum]")]
TestData = Annotated[
    str | None, Option(metavar="D", help="A corpus's name or a path.  [default: the model's own, or ontogum]")
]
Split = Annotated[str, Option(metavar="S", help="A single file is used whole.")]
DataLanguage = Annotated[
    str | None, Option(metavar="CODE", help="Of your own files, as in es.  [default: told from the text]")
]
CorpusFile = Annotated[
    Path, Option(metavar="FILE", help="Ends in .jsonl, .conll or .conllu; for GAP, in .tsv.")
]

# Scoring
Singletons = Annotated[
    bool,
    Option(help="Keep clusters of one mention, as the reference scorer does, or drop them from both sides."),
]
KeySplit = Annotated[
    str | None, Option(metavar="S", help="The split of KEY, if it is a corpus.  [default: test]")
]
ResponseFields = Annotated[
    Repeated,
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

# Renaming, for `no-leakage` and `evaluate --no-leakage`
TrainData = Annotated[
    str | None, Option(metavar="D", help="The training corpus, whose words no new name may be.")
]
Pool = Annotated[
    str, Option(metavar="unseen|seen", help="Draw names that training lacks, or as a control, those it has.")
]
Scope = Annotated[
    str,
    Option(
        metavar="mentions|all",
        help="Rename within chains, as the paper does, or also a name's other occurrences and the speakers.",
    ),
]
Geonames = Annotated[
    list[Path] | None, Option(metavar="PATH", help="A GeoNames dump, or a folder of them. May be repeated.")
]
GenderMargin = Annotated[
    float,
    Option(
        metavar="0..0.5",
        help="How far from a half a first name's male share must lie: 0 in the paper, 0.2 in its code.",
    ),
]
