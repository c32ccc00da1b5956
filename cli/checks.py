"""Checks on a command's options."""

from collections.abc import Collection

from typer import Context

from advcoref.core.errors import AdvcorefError


def refuse(context: Context, options: Collection[str], reason: str) -> None:
    """An option that would change nothing is a mistake, and is not ignored."""
    for option in context.command.params:
        if option.name in options and context.params[option.name] not in (option.default, ()):
            raise AdvcorefError(f"{(option.secondary_opts or option.opts)[0]} {reason}.")
