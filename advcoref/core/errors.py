"""The errors that a user can mend. The command line prints them without a traceback."""

import difflib
import re
from collections.abc import Iterable
from os import PathLike

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")  # a terminal would obey these
OUT_OF_MEMORY = "Out of memory. Split the longest documents, use a smaller model, or free some memory."


def printable(text: str) -> str:
    return CONTROLS.sub("\ufffd", re.sub(r"\r\n?|\f", "\n", text))


class AdvcorefError(Exception):
    """A mistake in the input, the settings or the environment. The message says what to do next."""

    def __str__(self) -> str:
        return printable(super().__str__())


class DataError(AdvcorefError):
    """A fault at a place in a file."""

    def __init__(self, message: str, path: str | PathLike[str] | None = None, line: int | None = None):
        super().__init__(message, path, line)
        self.message, self.path, self.line = message, path, line

    def __str__(self) -> str:
        location = ":".join(str(part) for part in (self.path, self.line) if part is not None)
        return printable(f"{location}: {self.message}" if location else self.message)


def unknown(kind: str, name: str, known: Iterable[str]) -> AdvcorefError:
    """The error for a mistyped name, with the nearest known one."""
    choices = sorted(known)
    nearest = difflib.get_close_matches(name, choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return AdvcorefError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(choices) or '(none)'}.")


def is_out_of_memory(error: BaseException) -> bool:
    """torch reports it as a RuntimeError, in words that vary with the device."""
    worded = isinstance(error, RuntimeError) and re.search(
        "allocate memory|out of memory|not enough memory", str(error)
    )
    return isinstance(error, MemoryError) or bool(worded)
