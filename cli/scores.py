"""The options and tables that `score`, `evaluate` and `compare` share."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import typer

from .output import print_table, say

Singletons = Annotated[
    bool,
    typer.Option(
        "--singletons/--no-singletons",
        help="Keep clusters of one mention, as the reference scorer does, or drop them from both sides.",
    ),
]
KeySplit = Annotated[
    str | None,
    typer.Option("--split", metavar="S", help="The split of KEY, if it is a corpus.  [default: test]"),
]

METRICS = {
    "muc": "MUC",
    "bcubed": "B3",
    "ceafe": "CEAF-e",
    "ceafm": "CEAF-m",
    "blanc": "BLANC",
    "lea": "LEA",
    "mentions": "Mentions",
}
FIGURES = {
    "conll_f1": "CoNLL F1",
    "renamed_chains": "Renamed chains",
    "overall": "Overall F1",
    "masculine": "Masculine F1",
    "feminine": "Feminine F1",
    **{f"type{n}_{side}": f"Type {n} {side}" for n in (1, 2) for side in ("pro", "anti", "gap")},
}


def print_scores(kind: str, scores: Mapping[str, Any], title: str) -> None:
    {"clusters": _print_clusters, "gap": _print_gap, "winobias": _print_winobias}[kind](scores, title)


def interval(bounds: Sequence[float]) -> str:
    return f"{bounds[0]:+z.2f} to {bounds[1]:+z.2f}"


def _print_clusters(scores: Mapping[str, Any], title: str) -> None:
    rows = [(label, *_figures(scores[name])) for name, label in METRICS.items()]
    conll = ("CoNLL", None, None, scores["conll_f1"])
    print_table(("Metric", "Precision", "Recall", "F1"), [*rows, conll], title=title)
    if len(scores["genres"]) > 1:
        shown = ("muc", "bcubed", "ceafe", "lea")
        genres = [
            (name, genre["documents"], *(genre[metric]["f1"] for metric in shown), genre["conll_f1"])
            for name, genre in scores["genres"].items()
        ]
        print_table(
            ("Genre", "Documents", *map(METRICS.__getitem__, shown), "CoNLL"), genres, title="F1 by genre"
        )


def _print_gap(scores: Mapping[str, Any], title: str) -> None:
    rows = [
        (name.capitalize(), *_figures(scores[name]), scores["always_true"][name]["f1"])
        for name in ("masculine", "feminine", "overall")
    ]
    print_table(("Pronouns", "Precision", "Recall", "F1", "F1 of always TRUE"), rows, title=title)
    bias = "-" if scores["bias"] is None else f"{scores['bias']:.2f}"
    say(f"Bias (feminine F1 / masculine F1): {bias}, on {scores['examples']:,} examples.")


def _print_winobias(scores: Mapping[str, Any], title: str) -> None:
    rows = [(f"Type {n}", *(scores[f"type{n}"][side] for side in ("pro", "anti", "gap"))) for n in (1, 2)]
    print_table(("CoNLL F1", "Pro-stereotypical", "Anti-stereotypical", "Gap"), rows, title=title)


def _figures(score: Mapping[str, float]) -> tuple[float, float, float]:
    return score["precision"], score["recall"], score["f1"]
