"""The errors that a user can mend. The command line prints them without a traceback."""

import difflib
from collections.abc import Iterable
from os import PathLike


class AdvcorefError(Exception):
    """A mistake in the input, the settings or the environment. The message says what to do next."""


class DataError(AdvcorefError):
    """A fault at a place in a file."""

    def __init__(self, message: str, path: str | PathLike[str] | None = None, line: int | None = None):
        super().__init__(message, path, line)
        self.message, self.path, self.line = message, path, line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part is not None)
        return f"{place}: {self.message}" if place else self.message


def unknown(kind: str, name: str, known: Iterable[str]) -> AdvcorefError:
    """The error for a mistyped name, with the nearest known one."""
    choices = sorted(known)
    nearest = difflib.get_close_matches(name, choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return AdvcorefError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(choices) or '(none)'}.")
