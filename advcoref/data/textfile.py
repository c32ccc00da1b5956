"""Bytes to text, for every format: gzip, the documented encodings, line ends and size."""

import gzip
import io
import json
import logging
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..core.errors import DataError
from ..core.files import write_bytes
from . import limits
from .faults import Faults

log = logging.getLogger(__name__)

BLOCK_BYTES = 2**20
ARCHIVES = {
    b"PK\x03\x04": "a zip archive or an Office file",
    b"\xfd7zXZ\x00": "xz-compressed",
    b"BZh91AY": "bzip2-compressed",
    b"%PDF-": "a PDF",
}
FOREIGN_BYTE, UTF8_LETTER = re.compile("[\udc80-\udcff]"), re.compile("[^\0-\x7f\udc80-\udcff]")
WINDOWS_NOTICE = "is not UTF-8, so it was read as Windows-1252. If its accents look wrong, save it as UTF-8."


def read_text(path: Path, faults: Faults | None = None, *, keep_line_ends: bool = False) -> str:
    """A file's text without its byte-order mark. Line ends become `\\n`, unless `keep_line_ends`."""
    with opened(path) as stream:
        return read_stream(stream, path, faults, keep_line_ends=keep_line_ends)


def read_stream(
    stream: Any, source: Path, faults: Faults | None = None, *, keep_line_ends: bool = False
) -> str:
    """As `read_text`, from a binary stream."""
    pieces, size = [], 0
    for piece in _pieces(stream, source, faults, keep_line_ends):
        pieces.append(piece)
        if (size := size + len(piece)) > limits.FILE_BYTES:
            raise DataError(
                f"holds more than {limits.FILE_BYTES:,} bytes. Split it into several files.", source
            )
    return "".join(pieces)


def read_lines(path: Path) -> Iterator[str]:
    """A file's lines without their ends. It streams, so a table of word vectors may be of any size."""
    with opened(path) as stream:
        for piece in _pieces(stream, path, None, False):
            yield from split_lines(piece)


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds and Unicode's separators inside their words."""
    return text.removesuffix("\n").split("\n") if text else []


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write UTF-8, whole or not at all, and compress it if the name ends in .gz."""
    raw = "".join(f"{line}\n" for line in lines).encode()
    write_bytes(path, gzip.compress(raw, 6, mtime=0) if path.suffix.lower() == ".gz" else raw)


def extension(path: Path) -> str:
    """The extension that names the format: `.conll` for `Dev.CoNLL.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def bare_name(path: Path) -> str:
    """A file's name less its extension, as text that can be stored whatever the locale."""
    name = Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
    return os.fsencode(name).decode(errors="replace")


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """A file's bytes, gunzipped if need be."""
    try:
        with path.open("rb") as stream:
            yield io.BufferedReader(_Gunzipped(stream, path)) if stream.peek(2)[:2] == b"\x1f\x8b" else stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError("is a damaged or incomplete gzip file. Fetch it again.", path) from error
    except OSError as error:
        raise DataError(f"cannot be read: {error.strerror}.", path) from error


class _Gunzipped(gzip.GzipFile):
    def __init__(self, packed: Any, path: Path):
        super().__init__(fileobj=packed)
        self._packed, self._path = packed, path

    def read(self, size: int | None = -1) -> bytes:
        if self.tell() > max(limits.EXPANSION * self._packed.tell(), limits.EXPANSION_FLOOR_BYTES):
            raise DataError(
                f"expands more than {limits.EXPANSION}-fold. If that is meant, gunzip it.", self._path
            )
        return super().read(size)


def _pieces(stream: Any, source: Path, faults: Faults | None, keep_line_ends: bool) -> Iterator[str]:
    """The text in runs of whole lines."""
    head, line, has_utf8, windows_line = stream.peek(8), 1, False, 0
    for magic, kind in ARCHIVES.items():
        if head.startswith(magic):
            raise DataError(f"is {kind}. Give plain text or gzip, or the folder that it unpacks to.", source)
    encoding = json.detect_encoding(head)  # UTF-8, UTF-16 or UTF-32, with or without a byte-order mark
    errors = "surrogateescape" if encoding.startswith("utf-8") else "strict"
    text = io.TextIOWrapper(stream, encoding, errors, newline="" if keep_line_ends else None)
    try:
        while piece := text.read(min(BLOCK_BYTES, limits.LINE_CHARACTERS)):
            piece += text.readline(limits.LINE_CHARACTERS + 1)
            last = piece.rfind("\n", 0, -1) + 1
            if len(piece) - last > limits.LINE_CHARACTERS + 1:
                message = f"the line is longer than {limits.LINE_CHARACTERS:,} characters."
                raise DataError(message, source, line + piece.count("\n", 0, last))
            if (zero := piece.find("\0")) >= 0:
                message = "holds a zero byte. If it is text, save it as UTF-8."
                raise DataError(message, source, line + piece.count("\n", 0, zero))
            has_utf8 = has_utf8 or (not piece.isascii() and bool(UTF8_LETTER.search(piece)))
            if not piece.isascii() and (foreign := FOREIGN_BYTE.search(piece)):
                windows_line = windows_line or line + piece.count("\n", 0, foreign.start())
                piece = piece if has_utf8 else piece.encode(errors=errors).decode("cp1252")
            if has_utf8 and windows_line:  # Windows-1252 would garble the rest of it
                message = "is UTF-8 but for a damaged or foreign character here. Mend it, or save as UTF-8."
                raise DataError(message, source, windows_line)
            line += piece.count("\n")
            # Files joined with `cat` keep a byte-order mark at each seam.
            yield piece if keep_line_ends else piece.lstrip("\ufeff").replace("\n\ufeff", "\n")
    except UnicodeError as error:
        message = "is neither UTF-8, UTF-16 nor Windows-1252. Save it as UTF-8."
        raise DataError(message, source, windows_line or None) from error
    if windows_line and faults:
        faults.notice(WINDOWS_NOTICE, windows_line)
    elif windows_line:
        log.warning("%s:%d: %s", source, windows_line, WINDOWS_NOTICE)
