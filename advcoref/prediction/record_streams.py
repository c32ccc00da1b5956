"""Reads JSON Lines a record at a time, so that memory stays constant and a bad record costs no other."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from ..core.errors import DataError
from ..data import limits
from ..data.faults import Faults
from ..data.formats import jsonlines
from ..data.textfile import WINDOWS_NOTICE

log = logging.getLogger(__name__)

OnError = Callable[[DataError], None]  # may raise it, or let the rest be read


def decode_lines(stream: IO[bytes], path: Path, on_error: OnError) -> Iterator[str]:
    """Each line, as UTF-8 or else Windows-1252. One that cannot be read is reported, and left blank."""
    encoding, number = None, 0  # the first line with more than ASCII settles the encoding
    while raw := stream.readline(limits.LINE_CHARACTERS + 1):
        number += 1
        line = ""
        if len(raw) > limits.LINE_CHARACTERS:
            while not raw.endswith(b"\n") and (raw := stream.readline(limits.LINE_CHARACTERS)):
                pass
            on_error(DataError(f"the line is longer than {limits.LINE_CHARACTERS:,} bytes.", path, number))
        elif _is_utf8(raw):
            line = raw.decode("utf-8-sig")
            encoding = encoding or (None if raw.isascii() else "utf-8")
        elif encoding == "utf-8" or "\ufffd" in (windows := raw.decode("cp1252", "replace")):
            message = "has a damaged or foreign character. Mend it, or save as UTF-8."
            on_error(DataError(message, path, number))
        else:
            if not encoding:
                log.warning("%s:%d: %s", path, number, WINDOWS_NOTICE)
            line, encoding = windows, "cp1252"
        yield from line.rstrip("\r\n").split("\r")


def stream_records(lines: Iterable[str], path: Path, on_error: OnError) -> Iterator[tuple[int, Any]]:
    """Each JSON value with its line. Values may be indented over many lines, or in one array."""
    for skipped, text in _chunks(lines, path):
        faults: list[DataError] = []
        records = list(jsonlines.records(text, Faults(path=path, on_error=faults.append)))
        damaged = {fault.line for fault in faults}  # whose first characters may be a JSON value by chance
        for at, record in records:
            if isinstance(record, dict) or at not in damaged:
                yield skipped + at, record
        for fault in faults:
            on_error(DataError(fault.message, path, skipped + (fault.line or 1)))


def _chunks(lines: Iterable[str], path: Path) -> Iterator[tuple[int, str]]:
    """Runs of lines that hold whole values, each with the number of lines before it.

    In valid JSON, "}" is followed by "{" only between two outermost values.
    """
    chunk, skipped, size, has_closed = list[str](), 0, 0, False
    for line in lines:
        if has_closed and line.lstrip().startswith("{"):
            yield skipped, "\n".join(chunk)
            chunk, skipped, size = [], skipped + len(chunk), 0
        chunk.append(line)
        has_closed = line.rstrip().endswith("}") if line.strip() else has_closed
        if (size := size + sys.getsizeof(line)) > limits.FILE_BYTES:
            raise DataError("one JSON value is too large. Give each record a line.", path, skipped + 1)
    yield skipped, "\n".join(chunk)


def _is_utf8(raw: bytes) -> bool:
    try:
        raw.decode()
    except UnicodeDecodeError:
        return False
    return True
