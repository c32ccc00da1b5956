"""A scorecard's figures as rows of one shape, for a spreadsheet or a data frame."""

from collections.abc import Iterator
from typing import Any

from ..evaluation.changes import Change
from ..robustness.results import Card, Comparison, Scorecard

FIGURES = (
    *("score", "change", "low", "high", "relative", "p", "p_corrected"),
    *("changed_texts", "changed_words", "failed_documents"),
)
COLUMNS = ("resolver", "versus", "kind", "test", *FIGURES, "note")


def scorecard_rows(scorecard: Scorecard) -> list[dict[str, Any]]:
    """`low` and `high` bound the change, or the score where there is no change."""
    rows = []
    for name, card in scorecard.resolvers.items():
        for row in _card_rows(card, scorecard.figure[0]):
            failed = card.failed_documents.get(row["test"])
            rows.append({"resolver": name, "note": card.note, "failed_documents": failed, **row})
    for pair in scorecard.comparisons:
        differences = [_row("clean", "clean", pair.clean), *_mean_rows(pair)]
        differences += (_row("perturbation", spec, change) for spec, change in pair.perturbations.items())
        rows += ({"resolver": pair.b, "versus": pair.a, **row} for row in differences)
    return [{column: row.get(column) for column in COLUMNS} for row in rows]


def _card_rows(card: Card, figure: str) -> Iterator[dict[str, Any]]:
    scores = [("clean", "clean", card.clean_score)] if card.clean_score else []
    headlines = (
        ("challenge", f"{name}: {label}", score)
        for name, challenge in card.challenges.items()
        for label, score in challenge.headlines.items()
    )
    for kind, test, score in (*scores, *headlines):
        low, high = score.interval
        yield {"kind": kind, "test": test, "score": score.value, "low": low, "high": high}
    yield from _mean_rows(card)
    for spec, cost in card.perturbations.items():
        yield _row("perturbation", spec, cost, score=cost.score(figure), changed_words=cost.changed_words)
        if cost.touched:
            yield _row("touched", spec, cost.touched, score=cost.touched.score("conll_f1"))
    if search := card.search:
        for test, edits in (("search", search), ("random", search.random)):
            yield _row("search", test, edits, score=edits.score(figure), changed_words=edits.changed_words)
    yield from ({"kind": "failed", "test": test} for test in card.failures)


def _mean_rows(figures: Card | Comparison) -> Iterator[dict[str, Any]]:
    if figures.mean:
        yield _row("mean", "all", figures.mean, relative=figures.mean.relative.change)
    for family, mean in figures.families.items():
        yield _row("family", family, mean, relative=mean.relative.change)


def _row(kind: str, test: str, change: Change, **others: float) -> dict[str, Any]:
    low, high = change.interval
    values = change.model_dump(include={"change", "p", "p_corrected", "changed_texts"})
    return {"kind": kind, "test": test, "low": low, "high": high, **values, **others}
