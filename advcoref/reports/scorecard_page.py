"""A scorecard's files: JSON, Markdown, LaTeX, CSV, its plot as SVG and PDF, and one self-contained page."""

from collections.abc import Iterator
from math import nan
from pathlib import Path

from ..core.files import write_text
from ..core.tables import Table
from ..evaluation.store import write_file
from ..robustness.rate_curves import rate_curves
from ..robustness.results import Card, Example, Scorecard
from . import scorecard as tables
from .attacks import attack_charts
from .charts import Chart, Plot, Range, colour, grouped_interval_chart, write_plot
from .html import render_page
from .latex import to_latex
from .markup import to_csv, to_markdown
from .scorecard_cells import short_names
from .scorecard_findings import caveats, failures, findings, legend
from .scorecard_rows import scorecard_rows

FILES = tuple(f"scorecard.{ending}" for ending in ("html", "json", "md", "tex", "csv", "svg", "pdf"))
SHRUNK_EXAMPLES = 6


def write_scorecard(scorecard: Scorecard, folder: Path) -> None:
    page, stored, markdown, latex, sheet, svg, _ = (folder / name for name in FILES)
    write_file(stored, scorecard)
    blocks, plot = tables.scorecard_blocks(scorecard), scorecard_chart(scorecard)
    write_text(markdown, to_markdown(blocks))
    captioned = (_captioned(block, scorecard) for block in blocks if isinstance(block, Table))
    write_text(latex, to_latex(captioned, "scorecard"))
    write_text(sheet, to_csv(scorecard_rows(scorecard)))
    write_text(page, _render(scorecard, plot))
    write_plot(plot, svg)


def _captioned(table: Table, scorecard: Scorecard) -> Table:
    """A paper takes a table without the paragraphs around it, so its caption must say what they say."""
    cells = " ".join(cell.text for row in table.rows for cell in row)
    marks = {"±": "The ± gives a 95% interval.", "±?": "With ±?, too few texts changed to give one."}
    notes = [*(meaning for mark, meaning in marks.items() if mark in cells), *legend(scorecard)]
    if scorecard.sample_words:
        notes.append(f"Scores are on samples of about {scorecard.sample_words:,} words.")
    caption = " ".join([f"{table.title}.", *notes, *failures(scorecard)])
    return Table(caption, table.header, table.rows, table.labels)


def scorecard_chart(scorecard: Scorecard) -> Plot | None:
    """Each perturbation's change with its interval. None if no perturbation was scored."""
    ranges = []
    for card, shade in zip(scorecard.finished.values(), _colours(scorecard).values(), strict=True):
        for spec, cost in [*([("mean of all", card.mean)] if card.mean else []), *card.perturbations.items()]:
            interval = (nan, nan) if scorecard.has_too_few_texts(cost) else cost.interval
            ranges.append(Range(spec, cost.change, interval, shade))
    label = f"Change in {scorecard.figure[1]}"
    return grouped_interval_chart(ranges, label, _key(scorecard)) if ranges else None


def _render(scorecard: Scorecard, plot: Plot | None) -> str:
    names, colours = list(scorecard.resolvers), _colours(scorecard)
    last_seed = f" to {scorecard.seed + scorecard.seeds - 1}" * (scorecard.seeds > 1)
    values = {
        "kind": "scorecard",
        "title": f"Where {names[0]} breaks" if len(names) == 1 else f"Where {len(names)} resolvers break",
        "facts": {
            "Data": f"{scorecard.corpus}, {scorecard.split}",
            "Texts": f"{scorecard.size:,}",
            "Seed": f"{scorecard.seed}{last_seed}",
        },
        "caveats": [*legend(scorecard), *caveats(scorecard)],
        "findings": list(findings(scorecard)),
        "colours": colours,
        "chart": plot and Chart("What each perturbation costs, with its 95% interval", plot),
        "curves": attack_charts(
            ((shade, curve) for name, shade in colours.items() for curve in rate_curves(scorecard, name)),
            _key(scorecard),
        ),
        "means": [*tables.mean_blocks(scorecard), *tables.comparison_blocks(scorecard)],
        "pairs": list(tables.pair_blocks(scorecard)),
        "perturbations": [*tables.perturbation_blocks(scorecard), *tables.touched_blocks(scorecard)],
        "challenges": list(tables.challenge_blocks(scorecard)),
        "search": list(tables.search_blocks(scorecard)),
        "errors": list(tables.clean_error_blocks(scorecard)),
        "added_errors": list(tables.added_error_blocks(scorecard)),
        "examples": {
            name: shown for name, card in scorecard.finished.items() if (shown := list(_examples(card)))
        },
    }
    return render_page("scorecard", values)


def _colours(scorecard: Scorecard) -> dict[str, str]:
    return {name: colour(number) for number, name in enumerate(scorecard.finished, 1)}


def _key(scorecard: Scorecard) -> dict[str, str] | None:
    """A plot's colours by their labels. One resolver needs none."""
    colours, names = _colours(scorecard), short_names(scorecard)
    return {names[name]: shade for name, shade in colours.items()} if len(colours) > 1 else None


def _examples(card: Card) -> Iterator[tuple[str, Example]]:
    """The card's examples, each with a title."""
    for example in card.examples:
        yield f"{example.test}, in {example.doc_key}", example
    for example in card.search.examples[:SHRUNK_EXAMPLES] if card.search else ():
        size = f"{example.edits} edit(s) in {example.sentences} sentence(s) of {example.doc_key}"
        yield f"{'Minimal' if example.minimal else 'Partly shrunk'}: {example.test}, {size}", example
