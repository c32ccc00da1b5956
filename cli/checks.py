"""Checks on a command's options."""

from collections.abc import Collection, Sequence

from typer import Context

from advcoref.core.errors import AdvcorefError


def refuse(context: Context, options: Collection[str], reason: str) -> None:
    """An option that would change nothing is a mistake, and is not ignored."""
    for option in context.command.params:
        if option.name in options and context.params[option.name] not in (option.default, ()):
            raise AdvcorefError(f"{(option.secondary_opts or option.opts)[0]} {reason}.")


def read_numbers(values: Sequence[str], flag: str) -> list[float]:
    """A repeated flag's numbers, in order and once each. One value may hold several, with commas between."""
    try:
        return list(dict.fromkeys(float(item) for value in values for item in value.split(",")))
    except ValueError:
        raise AdvcorefError(f"{flag} takes numbers, as in 0.25,0.5,1, not {','.join(values)!r}.") from None
