"""What a scorecard's tables share: a column for each resolver, and a change with its interval in a cell."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter

from ..core.tables import Cell, Table
from ..evaluation.changes import Change
from ..robustness.results import Card, Scorecard

COLUMNS = 4  # resolvers in one table. More would not fit 80 characters, or a paper's page
LONGEST_HEADINGS = {1: 40, 2: 13, 3: 13, 4: 12}  # characters, by the number of resolvers
FAILED = Cell("failed")

Row = tuple[Sequence[object], Callable[[Card], object]]  # its first cells, and a resolver's cell


def short_names(scorecard: Scorecard) -> dict[str, str]:
    """Each resolver's heading: its name, or else the start or end of it that is its alone, or its number."""
    longest = LONGEST_HEADINGS[min(len(scorecard.resolvers), COLUMNS)]
    choices = {name: [name, *itemgetter(0, -1)(re.split("[:/]", name))] for name in scorecard.resolvers}
    users = Counter(heading for headings in choices.values() for heading in set(headings))

    def fits(heading: str, name: str) -> bool:
        return 0 < len(heading) <= longest and (heading == name or users[heading] == 1)

    return {
        name: next((heading for heading in headings if fits(heading, name)), f"#{number}")
        for number, (name, headings) in enumerate(choices.items(), 1)
    }


def by_resolver(
    scorecard: Scorecard, title: str, header: Sequence[str], rows: Sequence[Row], labels: int = 1
) -> Iterator[Table]:
    """A table for every COLUMNS resolvers, or none if there are no rows."""
    cards, headings = list(scorecard.finished.items()), short_names(scorecard)
    for first in range(0, len(cards) if rows else 0, COLUMNS):
        shown = dict(cards[first : first + COLUMNS])
        cells = ([*leading, *map(cell, shown.values())] for leading, cell in rows)
        yield Table(title, [*header, *map(headings.__getitem__, shown)], cells, labels)


def change_cell(scorecard: Scorecard, change: Change | None, *, too_few: bool = False) -> Cell:
    if change is None:
        return FAILED
    text = format(change.change, "+z.1f" if abs(change.change) < 99.95 else "+.0f")
    if too_few or scorecard.has_too_few_texts(change):
        return Cell(f"{text} (cannot tell)" if scorecard.format_version == 1 else f"{text} ±?")
    text += interval_text(scorecard, change.change, change.interval, "+.1f")
    return Cell(text, significant=change.is_beyond_noise)


def interval_text(scorecard: Scorecard, value: float, interval: Sequence[float], form: str) -> str:
    """Version 1 shows both bounds. Later ones show the distance to the further one."""
    low, high = interval
    if scorecard.format_version == 1:
        return f" [{low:{form}}, {high:{form}}]"
    margin = max(value - low, high - value)
    return f" ±{margin:{form.lstrip('+') if margin < 9.95 else '.0f'}}"


def percent_cell(value: float) -> Cell:
    return Cell("<0.1%" if 0 < value < 0.05 else f"{value:.1f}%" if 0 < value < 10 else f"{value:.0f}%")
