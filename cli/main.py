"""The entry point: gathers the commands, and turns a user's mistake into a message and exit status 2."""

import io
import logging
import sys
from importlib import import_module
from typing import NoReturn

import typer

from advcoref.core.errors import OUT_OF_MEMORY, AdvcorefError, is_out_of_memory, printable

from . import plugin_list
from .output import Notices

COMMANDS = ["predict", "train", "ensemble", "evaluate", "stress", "score", "compare", "ablate", "plan"]
COMMANDS += ["attack", "errors", "report", "push-to-hub", "perturb", "no-leakage", "pairs", "data"]
COMMANDS += ["adversaries", "networks", "perturbations", "resolvers", "cache"]

app = typer.Typer(
    help="Train coreference models adversarially, and measure whether they generalise.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    no_args_is_help=True,
)
for name in COMMANDS:
    module = f".{name.replace('-', '_')}"
    command = getattr(plugin_list, name, None) or import_module(module, __package__).command
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name)
    else:
        app.command(name)(command)


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # the locale may lack a document's letters
    log = logging.getLogger("advcoref")
    log.setLevel(logging.INFO)
    log.handlers = [Notices()]
    try:
        app(arguments, prog_name="advcoref")
    except (AdvcorefError, OSError) as error:
        _fail(str(error))
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        _fail(OUT_OF_MEMORY)


def _fail(message: str) -> NoReturn:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(2)
