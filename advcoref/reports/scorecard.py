"""A scorecard's tables and findings, for the terminal, Markdown, LaTeX, the page and the model card."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..core.tables import Block, Cell, Table, figure
from ..evaluation.catalogue import CLUSTERS, find_task
from ..scoring.causes import CAUSES
from ..scoring.significance import FEWEST_DOCUMENTS
from ..stress.scorecard import SEARCH, Scorecard, why_nothing_to_lose
from .causes import error_blocks

NAMED = 3  # perturbations in a finding


def scorecard_blocks(scorecard: Scorecard) -> list[Block]:
    parts = (perturbation_blocks, challenge_blocks, search_blocks, clean_error_blocks, findings, caveats)
    return [block for part in parts for block in part(scorecard)]


def finished(scorecard: Scorecard) -> dict[str, dict[str, Any]]:
    """The resolvers that got through the clean text."""
    return {name: card for name, card in scorecard["resolvers"].items() if card["clean"]}


def figure_label(scorecard: Scorecard) -> str:
    task = find_task(scorecard["task"]) or CLUSTERS
    return task.labels[task.main_figure]


def has_too_few_texts(scorecard: Scorecard, cost: Mapping[str, Any]) -> bool:
    """Whether a perturbation changed some texts, but too few for an interval."""
    texts = cost.get("changed_texts", round(scorecard["size"] * cost["changed_documents"] / 100))
    return bool(0 < texts < FEWEST_DOCUMENTS)


def perturbation_blocks(scorecard: Scorecard) -> Iterator[Block]:
    cards = finished(scorecard)
    specs = {spec: own for card in cards.values() for spec, own in card["perturbations"].items()}
    rows = [["clean", None, None, *(card["clean_score"]["value"] for card in cards.values())]]

    def cell(cost: Mapping[str, Any] | None) -> Cell:
        return _change(cost, has_too_few_texts(scorecard, cost)) if cost else Cell("failed")

    for spec, first in specs.items():
        extent = (_percent(first[name]) for name in ("changed_words", "changed_documents"))
        rows.append([spec, *extent, *(cell(card["perturbations"].get(spec)) for card in cards.values())])
    if cards:
        title = f"{figure_label(scorecard)} on {scorecard['corpus']}, {scorecard['split']}, and its change"
        yield Table(title, ["Text", "Words", "Texts", *cards], rows)
    if specs:
        yield (
            "Words and Texts are the shares that changed. Brackets hold a paired 95% interval over the "
            f"{scorecard['size']:,} texts, and a star marks one that excludes zero. "
            "There is no correction for the number of tests."
        )


def challenge_blocks(scorecard: Scorecard) -> Iterator[Block]:
    cards = finished(scorecard)
    figures = {
        (name, label): None
        for card in cards.values()
        for name, own in card["challenges"].items()
        for label in own["headlines"]
    }

    def cell(card: Mapping[str, Any], name: str, label: str) -> Cell:
        own = card["challenges"].get(name, {}).get("headlines", {}).get(label)
        if not own:
            return Cell("failed")
        form = "z.2f" if label == "Bias" else "z.1f"
        return Cell(f"{own['value']:{form}} {_bracketed(own['interval'], form)}")

    if figures:
        rows = ([*key, *(cell(card, *key) for card in cards.values())] for key in figures)
        yield Table("Challenge sets, with 95% intervals", ["Set", "Figure", *cards], rows, labels=2)


def search_blocks(scorecard: Scorecard) -> Iterator[Block]:
    found = {name: card[SEARCH] for name, card in finished(scorecard).items() if SEARCH in card}

    def cell(search: Mapping[str, Any], part: str | None = None) -> Cell:
        return _change(search[part] if part else search, search["documents"] < FEWEST_DOCUMENTS)

    rows = {
        "Searched edits": cell,
        "Random edits": lambda search: cell(search, "random"),
        "Searched - random": lambda search: cell(search, "against_random"),
        "Words changed": lambda own: _percent(own["changed_words"]),
        "Documents": lambda own: own["documents"],
        "Calls": lambda own: own["calls"],
        "Links broken": lambda own: own["broken_links"],
        "Minimal examples": lambda own: sum(example["minimal"] for example in own["examples"]),
    }
    if found:
        title = f"Change in {figure_label(scorecard)} under the worst edits found, and as many random ones"
        yield Table(title, ["", *found], ([label, *map(row, found.values())] for label, row in rows.items()))
    if any(search["documents"] < FEWEST_DOCUMENTS for search in found.values()):
        yield (
            f"A search of fewer than {FEWEST_DOCUMENTS} documents cannot tell a loss from chance. "
            "Raise --budget, or test on more documents."
        )


def clean_error_blocks(scorecard: Scorecard) -> Iterator[Block]:
    cards = finished(scorecard).items()
    return error_blocks(
        {f"Errors of {name} on clean text": own["errors"] for name, own in cards if own["errors"]}
    )


def added_error_blocks(scorecard: Scorecard) -> Iterator[Block]:
    for name, card in finished(scorecard).items():
        if card["errors"] and card["perturbations"]:
            rows = (
                [
                    spec,
                    *(
                        figure(own["errors"][cause] - card["errors"][cause]["total"], "+,d")
                        for cause in CAUSES
                    ),
                ]
                for spec, own in card["perturbations"].items()
            )
            yield Table(f"Errors of {name}, less those on clean text", ["Text", *CAUSES.values()], rows)


def findings(scorecard: Scorecard) -> Iterator[str]:
    for name, card in finished(scorecard).items():
        tests = {
            spec: cost
            for spec, cost in card["perturbations"].items()
            if cost["changed_documents"] and not has_too_few_texts(scorecard, cost)
        }
        losses = sorted((cost["change"], spec) for spec, cost in tests.items() if cost["interval"][1] < 0)
        if card["perturbations"] and (reason := why_nothing_to_lose(card)):
            yield f"The tests cannot tell how robust {name} is: {reason}."
        elif losses:
            worst = ", ".join(f"{spec} ({loss:+.1f})" for loss, spec in losses[:NAMED])
            share = f"{len(losses)} of {len(tests)} perturbations"
            yield f"{name} loses beyond noise under {share}. The worst: {worst}."
        elif tests:
            yield f"{name} loses nothing beyond noise under {len(tests)} perturbation(s)."


def caveats(scorecard: Scorecard) -> Iterator[str]:
    cards = scorecard["resolvers"]
    if words := scorecard["sample_words"]:
        yield f"These are samples of about {words:,} words each, so do not compare them with full scores."
    costs = [entry for card in cards.values() for entry in card["perturbations"].items()]
    if few := dict.fromkeys(spec for spec, cost in costs if has_too_few_texts(scorecard, cost)):
        yield (
            f"These changed fewer than {FEWEST_DOCUMENTS} texts, and so cannot tell a loss from chance: "
            f"{', '.join(few)}."
        )
    if scorecard["corpus"] == "starter":
        yield "The starter corpus is small and model-labelled: its scores only show that things work."
    if idle := dict.fromkeys(spec for spec, cost in costs if not cost["changed_documents"]):
        yield f"These changed nothing in this data, and so test nothing: {', '.join(idle)}."
    if scorecard["left_out"]:
        yield f"Not available, and so left out: {', '.join(scorecard['left_out'])}."
    for name, card in cards.items():
        yield from (f"{name} failed the test {test}. {why}" for test, why in card["failures"].items())


def _change(cost: Mapping[str, Any], has_too_few: bool) -> Cell:
    if has_too_few:
        return Cell(f"{cost['change']:+z.1f} (cannot tell)")
    low, high = cost["interval"]
    return Cell(f"{cost['change']:+z.1f} {_bracketed((low, high), '+.1f')}", significant=low > 0 or high < 0)


def _bracketed(bounds: Sequence[float], form: str) -> str:
    return f"[{bounds[0]:{form}}, {bounds[1]:{form}}]"


def _percent(value: float) -> Cell:
    return Cell("<0.1%" if 0 < value < 0.05 else f"{value:.1f}%" if 0 < value < 10 else f"{value:.0f}%")
