"""A scorecard's tables, for the terminal, Markdown, LaTeX, the page and the model card."""

from collections.abc import Callable, Iterator
from functools import partial

from ..core.tables import Block, Cell, Table, figure, p_value
from ..evaluation.changes import Change
from ..robustness.results import Card, Comparison, MeanCost, Scorecard, Search
from ..scoring.causes import CAUSES
from ..scoring.effects import FEWEST_DOCUMENTS
from .causes import error_blocks
from .scorecard_cells import (
    COLUMNS,
    FAILED,
    Row,
    by_resolver,
    change_cell,
    interval_text,
    percent_cell,
    short_names,
)
from .scorecard_findings import caveats, findings, legend


def scorecard_blocks(scorecard: Scorecard) -> list[Block]:
    errors = error_total_blocks if scorecard.comparisons else clean_error_blocks
    changes = (legend, perturbation_blocks, touched_blocks, mean_blocks, comparison_blocks)
    parts = (*changes, challenge_blocks, search_blocks, errors, findings, caveats)
    return [block for part in parts for block in part(scorecard)]


def perturbation_blocks(scorecard: Scorecard) -> Iterator[Block]:
    cards = scorecard.finished.values()
    costs = {spec: cost for card in cards for spec, cost in card.perturbations.items()}
    extents = ["Words", "Texts"] if len(cards) < COLUMNS else ["Words"]

    def cell(spec: str, card: Card) -> Cell:
        return change_cell(scorecard, card.perturbations.get(spec))

    rows: list[Row] = [
        (["clean", *[None] * len(extents)], lambda card: card.clean_score and card.clean_score.value)
    ]
    for spec, cost in costs.items():
        shares = [cost.changed_words, cost.changed_documents][: len(extents)]
        rows.append(([spec, *map(percent_cell, shares)], partial(cell, spec)))
    title = f"{scorecard.figure[1]} on {scorecard.corpus}, {scorecard.split}, and its change"
    yield from by_resolver(scorecard, title, ["Text", *extents], rows)
    if not costs:
        return
    changed = "Words and Texts are the shares" if len(extents) == 2 else "Words is the share"
    marks = "Brackets hold" if scorecard.format_version == 1 else "The ± gives"
    stars = (
        ". A star marks p < 0.05, corrected for the number of the resolver's tests."
        if all(cost.p_corrected is not None for cost in costs.values())
        else ", and a star marks one that excludes zero. There is no correction for the number of tests."
    )
    seeds = f" Random perturbations are averaged over {scorecard.seeds} seeds." * (scorecard.seeds > 1)
    interval = f"{marks} a paired 95% interval over the {scorecard.size:,} texts"
    yield f"{changed} that changed. {interval}{stars}{seeds}"


def touched_blocks(scorecard: Scorecard) -> Iterator[Block]:
    costs = (entry for card in scorecard.finished.values() for entry in card.perturbations.items())
    shares = {spec: cost.touched.chains for spec, cost in costs if cost.touched}

    def cell(spec: str, card: Card) -> Cell:
        cost = card.perturbations.get(spec)
        return change_cell(scorecard, cost.touched if cost else None)

    rows: list[Row] = [([spec, percent_cell(share)], partial(cell, spec)) for spec, share in shares.items()]
    title = "Change in CoNLL F1 on the share of the chains that have an edited mention"
    yield from by_resolver(scorecard, title, ["Text", "Share"], rows)


def mean_blocks(scorecard: Scorecard) -> Iterator[Block]:
    """None for one resolver under one perturbation, whose mean would only repeat its change."""
    cards = scorecard.finished.values()
    sizes = {group: len(mean.perturbations) for card in cards for group, mean in _means(card).items()}
    if sum(sizes.values()) <= 2 and len(cards) == 1:
        return

    def points(group: str, card: Card) -> Cell:
        return change_cell(scorecard, _means(card).get(group))

    def relative(group: str, card: Card) -> Cell:
        return _relative_cell(scorecard, _means(card).get(group))

    title = f"Mean change in {scorecard.figure[1]}"
    for unit, cell in (("in points", points), ("as a percentage of the clean score", relative)):
        rows: list[Row] = [([group, size], partial(cell, group)) for group, size in sizes.items()]
        yield from by_resolver(scorecard, f"{title}, {unit}", ["Family", "Tests"], rows)


def comparison_blocks(scorecard: Scorecard) -> Iterator[Block]:
    names = short_names(scorecard)

    def row(pair: Comparison) -> Iterator[object]:
        yield from (names[pair.a], names[pair.b], change_cell(scorecard, pair.clean))
        if mean := pair.mean:
            can_tell = mean.p_corrected is not None and not scorecard.has_too_few_texts(mean)
            yield from (change_cell(scorecard, mean), _relative_cell(scorecard, mean))
            yield p_value(mean.p_corrected or 0) if can_tell else None
        else:
            yield from [None] * 3

    if scorecard.comparisons:
        header = ["A", "B", "Clean", "Mean change", "Relative", "p"]
        yield Table("Resolver B less resolver A", header, map(row, scorecard.comparisons), labels=2)
        yield (
            "A positive mean change says that B loses less than A, and p is for that. Stars and p are "
            "corrected for every test of every pair."
        )


def pair_blocks(scorecard: Scorecard) -> Iterator[Block]:
    """For each resolver, how the later ones differ from it under each family and each perturbation."""
    names = short_names(scorecard)
    for name in scorecard.finished:
        columns: dict[str, dict[str, Change]] = {
            names[pair.b]: {f"{family} (mean)": mean for family, mean in pair.families.items()}
            | pair.perturbations
            for pair in scorecard.comparisons
            if pair.a == name
        }
        if tests := dict.fromkeys(test for column in columns.values() for test in column):
            rows = (
                [test, *(change_cell(scorecard, column.get(test)) for column in columns.values())]
                for test in tests
            )
            yield Table(f"Each resolver's change, less that of {names[name]}", ["Text", *columns], rows)


def challenge_blocks(scorecard: Scorecard) -> Iterator[Block]:
    figures = dict.fromkeys(
        (name, label)
        for card in scorecard.finished.values()
        for name, challenge in card.challenges.items()
        for label in challenge.headlines
    )

    def cell(name: str, label: str, card: Card) -> Cell:
        if name not in card.challenges or label not in card.challenges[name].headlines:
            return FAILED
        score, form = card.challenges[name].headlines[label], "z.2f" if label == "Bias" else "z.1f"
        return Cell(format(score.value, form) + interval_text(scorecard, score.value, score.interval, form))

    rows: list[Row] = [(key, partial(cell, *key)) for key in figures]
    yield from by_resolver(scorecard, "Challenge sets, with 95% intervals", ["Set", "Figure"], rows, labels=2)


def search_blocks(scorecard: Scorecard) -> Iterator[Block]:
    searches = [card.search for card in scorecard.finished.values() if card.search]

    def changed(search: Search, change: Change) -> Cell:
        return change_cell(scorecard, change, too_few=search.documents < FEWEST_DOCUMENTS)

    def cell(read: Callable[[Search], object], card: Card) -> object:
        return read(card.search) if card.search else FAILED

    readers: dict[str, Callable[[Search], object]] = {
        "Searched edits": lambda search: changed(search, search),
        "Random edits": lambda search: changed(search, search.random),
        "Searched - random": lambda search: changed(search, search.against_random),
        "Words changed": lambda search: percent_cell(search.changed_words),
        "Documents": lambda search: search.documents,
        "Calls": lambda search: search.calls,
        "Links broken": lambda search: search.broken_links,
        "Minimal examples": lambda search: sum(example.minimal for example in search.examples),
    }
    if searches:
        title = f"Change in {scorecard.figure[1]} under the worst edits found, and as many random ones"
        yield from by_resolver(
            scorecard, title, [""], [([label], partial(cell, read)) for label, read in readers.items()]
        )
    if any(search.documents < FEWEST_DOCUMENTS for search in searches):
        yield (
            f"A search of fewer than {FEWEST_DOCUMENTS} documents cannot tell a loss from chance. "
            "Raise --budget, or test on more documents."
        )


def error_total_blocks(scorecard: Scorecard) -> Iterator[Block]:
    def total(cause: str, card: Card) -> int | None:
        return card.errors[cause]["total"] if card.errors else None

    if any(card.errors for card in scorecard.finished.values()):
        rows: list[Row] = [([label], partial(total, cause)) for cause, label in CAUSES.items()]
        yield from by_resolver(scorecard, "Errors on clean text", ["Cause"], rows)


def clean_error_blocks(scorecard: Scorecard) -> Iterator[Block]:
    cards = scorecard.finished.items()
    return error_blocks(
        {f"Errors of {name} on clean text": card.errors for name, card in cards if card.errors}
    )


def added_error_blocks(scorecard: Scorecard) -> Iterator[Block]:
    for name, card in scorecard.finished.items():
        if (clean := card.errors) and card.perturbations and card.paired_texts is None:
            rows = (
                [spec, *(figure(cost.errors[cause] - clean[cause]["total"], "+,d") for cause in CAUSES)]
                for spec, cost in card.perturbations.items()
            )
            yield Table(f"Errors of {name}, less those on clean text", ["Text", *CAUSES.values()], rows)


def _means(card: Card) -> dict[str, MeanCost]:
    return ({"all": card.mean} if card.mean else {}) | card.families


def _relative_cell(scorecard: Scorecard, mean: MeanCost | None) -> Cell:
    """It has no star, since the test is of the change in points."""
    return Cell(change_cell(scorecard, mean.relative).text.replace(" ", "% ", 1)) if mean else FAILED
