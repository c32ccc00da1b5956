"""What is wrong with a file. Readers note each fault and carry on, so that one pass finds them all."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..core.errors import DataError

log = logging.getLogger(__name__)

MOST_ERRORS = 200  # in one file; beyond this it is in some other format, and reading on would only take time


class Notice(NamedTuple):
    """Something repaired, dropped or doubtful. Notices with the same message are counted together."""

    message: str
    path: Path | str | None
    line: int | None
    detail: str = ""  # what tells this one from the others of its kind

    @property
    def text(self) -> str:
        return f"{self.message} {self.detail}".rstrip()

    def __str__(self) -> str:
        return str(DataError(self.text, self.path, self.line))


@dataclass
class Faults:
    errors: list[DataError] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    path: Path | str | None = None  # the file being read
    on_error: Callable[[DataError], None] | None = None  # takes each error, which is then not kept
    _errors_before: int = 0

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """Faults in the block belong to `path`, and one that ends the block is noted like the rest."""
        self.path, self._errors_before = path, len(self.errors)
        try:
            yield
        except DataError as error:
            self.errors.append(error if error.path else DataError(error.message, path, error.line))

    def error(self, message: str, line: int | None = None) -> None:
        if len(self.errors) - self._errors_before >= MOST_ERRORS:
            raise DataError(f"reading stopped here, after {MOST_ERRORS} errors.", self.path, line)
        (self.on_error or self.errors.append)(DataError(message, self.path, line))

    def notice(self, message: str, line: int | None = None, detail: str = "") -> None:
        self.notices.append(Notice(message, self.path, line, detail))

    def settle(self) -> None:
        """Raise the first error. If there is none, show each kind of notice once, with its count."""
        if self.errors:
            first, others = self.errors[0], len(self.errors) - 1
            more = f" (`advcoref data check` lists this and {others} more.)" if others else ""
            raise DataError(first.message + more, first.path, first.line)
        kinds: dict[str, list[Notice]] = defaultdict(list)
        for notice in self.notices:
            kinds[notice.message].append(notice)
        for notices in kinds.values():
            count = f" ({len(notices):,} times; this is the first.)" if len(notices) > 1 else ""
            log.warning("%s%s", notices[0], count)


@contextmanager
def reporting(path: Path | None = None) -> Iterator[Faults]:
    """Collect the faults of a block, then raise or show them."""
    faults = Faults(path=path)
    yield faults
    faults.settle()


def quoted(value: object) -> str:
    """A user's value for a message: escaped, and cut short."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
