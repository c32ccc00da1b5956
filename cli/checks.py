"""Checks a command's options, and hands them on."""

from collections.abc import Collection, Sequence
from typing import Any

from typer import Context

from advcoref.core.errors import AdvcorefError


def keywords(context: Context, *parsed_here: str) -> dict[str, Any]:
    """A command's options as the keyword arguments of its function, less `--json` and those `parsed_here`."""
    return {name: value for name, value in context.params.items() if name not in ("as_json", *parsed_here)}


def refuse(context: Context, options: Collection[str], reason: str) -> None:
    """An option that would change nothing is a mistake, and is not ignored."""
    for option in context.command.params:
        if option.name in options and context.params[option.name] not in (option.default, ()):
            raise AdvcorefError(f"{(option.secondary_opts or option.opts)[0]} {reason}.")


def read_numbers(values: Sequence[str] | None, flag: str) -> list[float]:
    """A repeated flag's numbers, in order and once each. One value may hold several, with commas between."""
    written = ",".join(values or ())
    try:
        return list(dict.fromkeys(map(float, written.split(",")))) if values else []
    except ValueError:
        raise AdvcorefError(f"{flag} takes numbers, as in 0.25,0.5,1, not {written!r}.") from None
