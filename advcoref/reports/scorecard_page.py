"""A scorecard's files: JSON, Markdown, LaTeX, its plot and one self-contained HTML page."""

from collections.abc import Iterator, Mapping
from math import nan
from pathlib import Path
from typing import Any

from ..core.files import write_json, write_text
from ..stress.scorecard import SEARCH, Scorecard
from . import scorecard as parts
from .charts import Range, colour, grouped_interval_chart, standalone
from .html import render_page
from .markup import to_latex, to_markdown

FILES = tuple(f"scorecard.{ending}" for ending in ("html", "json", "md", "tex", "svg"))
SHRUNK_EXAMPLES = 6


def write_scorecard(scorecard: Scorecard, folder: Path) -> None:
    page, stored, markdown, latex, plot = (folder / name for name in FILES)
    write_json(stored, scorecard)
    write_text(markdown, to_markdown(parts.scorecard_blocks(scorecard)))
    write_text(latex, to_latex(parts.scorecard_blocks(scorecard)))
    write_text(page, render_scorecard(scorecard))
    if chart := scorecard_chart(scorecard, with_legend=True):
        write_text(plot, standalone(chart))
    else:
        plot.unlink(missing_ok=True)


def render_scorecard(scorecard: Scorecard) -> str:
    cards, names = parts.finished(scorecard), list(scorecard["resolvers"])
    values = {
        "kind": "scorecard",
        "title": f"Where {names[0]} breaks" if len(names) == 1 else f"Where {len(names)} resolvers break",
        "facts": {
            "Data": f"{scorecard['corpus']}, {scorecard['split']}",
            "Texts": f"{scorecard['size']:,}",
            "Seed": scorecard["seed"],
        },
        "caveats": list(parts.caveats(scorecard)),
        "findings": list(parts.findings(scorecard)),
        "colours": _colours(scorecard),
        "chart": scorecard_chart(scorecard),
        "perturbations": list(parts.perturbation_blocks(scorecard)),
        "challenges": list(parts.challenge_blocks(scorecard)),
        "search": list(parts.search_blocks(scorecard)),
        "errors": list(parts.clean_error_blocks(scorecard)),
        "added_errors": list(parts.added_error_blocks(scorecard)),
        "examples": {name: own for name, card in cards.items() if (own := list(_examples(card)))},
    }
    return render_page("scorecard", values)


def _colours(scorecard: Scorecard) -> dict[str, str]:
    return {name: colour(place) for place, name in enumerate(parts.finished(scorecard), 1)}


def scorecard_chart(scorecard: Scorecard, *, with_legend: bool = False) -> str | None:
    """Each perturbation's change with its interval, as SVG. None if none was scored."""
    colours, label = _colours(scorecard), f"Change in {parts.figure_label(scorecard)}"
    ranges = [
        Range(
            spec,
            cost["change"],
            (nan, nan) if parts.has_too_few_texts(scorecard, cost) else cost["interval"],  # a dot with no bar
            colours[name],
        )
        for name, card in parts.finished(scorecard).items()
        for spec, cost in card["perturbations"].items()
    ]
    return grouped_interval_chart(ranges, label, colours if with_legend else None) if ranges else None


def _examples(card: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each with its title."""
    for own in card["examples"]:
        yield f"{own['test']}, in {own['doc_key']}", own
    for own in card.get(SEARCH, {}).get("examples", ())[:SHRUNK_EXAMPLES]:
        size = f"{own['edits']} edit(s) in {own['sentences']} sentence(s) of {own['doc_key']}"
        yield f"{'Minimal' if own['minimal'] else 'Partly shrunk'}: {own['test']}, {size}", own
