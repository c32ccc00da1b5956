"""What every command shares: results go to stdout, progress and notices to stderr."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from advcoref.core.errors import printable
from advcoref.core.heartbeat import Heartbeat

if TYPE_CHECKING:
    from rich.console import Console

    from advcoref.core.tables import Block

JsonFlag = Annotated[bool, Option("--json", help="Print one JSON value and nothing else on stdout.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace files that this command did not write, or that were edited.")
]


@cache
def console(*, stderr: bool = False) -> "Console":
    """Markup is off, and control characters are replaced, so that a user's text stays text."""
    from rich.console import Console

    class TextOnlyConsole(Console):
        def render_str(self, text: str, **options: Any) -> Any:
            return super().render_str(printable(text), **options)

    return TextOnlyConsole(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str = "") -> None:
    """Print a line of the result, unwrapped so that paths and commands can be copied."""
    console().print(text, soft_wrap=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def show(blocks: Iterable["Block"], *, stderr: bool = False) -> None:
    """Print tables under their titles, and paragraphs."""
    from advcoref.reports.terminal import draw_table

    for block in blocks:
        if isinstance(block, str):
            console(stderr=stderr).print(block, soft_wrap=True)
            continue
        if block.title:
            console(stderr=stderr).print(block.title, style="bold", soft_wrap=True)
        console(stderr=stderr).print(draw_table(block))


def print_result(as_json: bool, value: Any, blocks: Iterable["Block"]) -> None:
    """Print `value` as JSON, or else show `blocks`."""
    if as_json:
        print_json(value)
    else:
        show(blocks)


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on stderr, or without a terminal a line now and then. Call the result with (done, total)."""
    from rich.progress import Progress

    screen = console(stderr=True)
    if not screen.is_terminal:
        yield Heartbeat(description)
        return
    with Progress(console=screen, transient=True) as bar:
        task = bar.add_task(printable(description).replace("[", r"\["), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


class Notices(logging.Handler):
    """Shows the library's log: information plainly, warnings prominently."""

    def emit(self, record: logging.LogRecord) -> None:
        warning = record.levelno >= logging.WARNING
        text = f"Notice: {record.getMessage()}" if warning else record.getMessage()
        console(stderr=True).print(text, style="yellow" if warning else None, soft_wrap=True)
