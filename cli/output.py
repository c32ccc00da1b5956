"""What every command shares: results go to stdout, progress and notices to stderr."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rich.console import Console

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else on stdout.")]


@cache
def console(*, stderr: bool = False) -> "Console":
    """Markup is off, so that a user's `[bold]` stays text. Style with `rich.text.Text`."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str = "") -> None:
    """Print a line of the result, unwrapped so that paths and commands can be copied."""
    console().print(text, soft_wrap=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, title: str | None = None) -> None:
    """Floats get two decimals, None is a dash, and columns of figures align right."""
    from rich import box
    from rich.table import Table

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column, name in enumerate(header):
        figures = any(isinstance(row[column], int | float) for row in rows)
        table.add_column(name, justify="right" if figures else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    if title:
        console().print(title, style="bold", soft_wrap=True)
    console().print(table)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, int):
        return f"{value:,}"
    return "-" if value is None else str(value)


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on stderr, moved by calling the yielded function with (done, total)."""
    from rich.progress import Progress

    screen = console(stderr=True)
    with Progress(console=screen, transient=True, disable=not screen.is_terminal) as bar:
        task = bar.add_task(description.replace("[", r"\["), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


class Notices(logging.Handler):
    """Shows the library's log: information plainly, warnings prominently."""

    def emit(self, record: logging.LogRecord) -> None:
        warning = record.levelno >= logging.WARNING
        text = f"Notice: {record.getMessage()}" if warning else record.getMessage()
        console(stderr=True).print(text, style="yellow" if warning else None, soft_wrap=True)
