"""Bytes to text, for every format: gzip, byte-order marks, UTF-16, Windows-1252, line ends and size."""

import codecs
import gzip
import logging
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from ..errors import DataError
from ..files import replacing
from . import limits
from .faults import Faults

log = logging.getLogger(__name__)

BLOCK_BYTES = 2**20
MARKS = {  # UTF-32's little-endian mark begins with UTF-16's, so it goes first
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
ARCHIVES = {
    b"PK\x03\x04": "a zip archive or an Office file",
    b"\xfd7zXZ\x00": "xz-compressed",
    b"BZh91AY": "bzip2-compressed",
    b"%PDF-": "a PDF",
}
UTF8_LETTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")
MIXED = "is {} but for a damaged or foreign character here. Mend it, or save as UTF-8."
WINDOWS_NOTICE = "is not UTF-8, so it was read as Windows-1252. If its accents look wrong, save it as UTF-8."


def read_bytes(path: Path) -> bytes:
    """A file's content, decompressed if it is gzip."""
    blocks, size = [], 0
    for block in _blocks(path):
        blocks.append(block)
        size += len(block)
        _check_size(size, path)
    return b"".join(blocks)


def read_text(path: Path, faults: Faults | None = None) -> str:
    """A file's text, with every line ending in a plain newline."""
    return _plain_newlines(decode(read_bytes(path), path, faults))


def split_lines(text: str, path: Path | str | None) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds and Unicode's separators inside their words."""
    lines = text.removesuffix("\n").split("\n") if text else []
    if len(text) > limits.LINE_CHARACTERS:
        for number, line in enumerate(lines, 1):
            _check_line(len(line), path, number)
    return lines


def read_lines(path: Path) -> Iterator[str]:
    """A file's lines without their ends. It streams, so a table of word vectors may be of any size."""
    blocks = _blocks(path)
    first = next(blocks, b"")
    if _wide_encoding(first):
        yield from split_lines(read_text(path), path)
        return
    done, utf8, windows_line = 0, False, None
    for piece in _whole_lines(chain([first], blocks), path):
        faults = Faults()
        try:
            lines = split_lines(_plain_newlines(decode(piece, path, faults)), path)
        except DataError as error:
            raise DataError(error.message, path, error.line and error.line + done) from error
        if faults.notices:
            windows_line = windows_line or done + (faults.notices[0].line or 0)
        utf8 = utf8 or not (faults.notices or piece.isascii())
        if utf8 and windows_line:
            raise DataError(MIXED.format("UTF-8"), path, windows_line)
        done += len(lines)
        yield from lines
    if windows_line:
        log.warning("%s:%d: %s", path, windows_line, WINDOWS_NOTICE)


def decode(raw: bytes, source: Path | str, faults: Faults | None = None) -> str:
    """The text of `raw` without its byte-order mark. Line ends stay, since character offsets count them."""
    _check_size(len(raw), source)
    for magic, kind in ARCHIVES.items():
        if raw.startswith(magic):
            raise DataError(f"is {kind}. Give plain text, or gzip.", source)
    encoding = _wide_encoding(raw) or "utf-8"
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        text = _windows_text(raw, encoding, source, line)
        if faults:
            faults.notice(WINDOWS_NOTICE, line)
        else:
            log.warning("%s:%d: %s", source, line, WINDOWS_NOTICE)
    if (position := text.find("\0")) >= 0:
        raise DataError("holds a zero byte, so it is not text.", source, text.count("\n", 0, position) + 1)
    return text.lstrip("\ufeff")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write UTF-8, whole or not at all, and compress it if the name ends in .gz."""
    raw = "".join(f"{line}\n" for line in lines).encode()
    with replacing(path) as scratch:
        scratch.write_bytes(gzip.compress(raw, 6, mtime=0) if path.suffix.lower() == ".gz" else raw)


def extension(path: Path) -> str:
    """The extension that names the format: `.conll` for `Dev.CoNLL.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def bare_name(path: Path) -> str:
    """A file's name less its extension, as text that can be stored whatever the locale."""
    name = Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
    return os.fsencode(name).decode(errors="replace")


def _blocks(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as stream:
            if stream.peek(2)[:2] != b"\x1f\x8b":
                yield from iter(lambda: stream.read(BLOCK_BYTES), b"")
                return
            with gzip.GzipFile(fileobj=stream) as unpacked:
                while block := unpacked.read(BLOCK_BYTES):
                    if unpacked.tell() > max(limits.EXPANSION * stream.tell(), limits.EXPANSION_FLOOR_BYTES):
                        message = f"expands more than {limits.EXPANSION}-fold. If that is meant, gunzip it."
                        raise DataError(message, path)
                    yield block
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError("is a damaged or incomplete gzip file. Fetch it again.", path) from error
    except OSError as error:
        raise DataError(f"cannot be read: {error.strerror}.", path) from error


def _whole_lines(blocks: Iterable[bytes], path: Path) -> Iterator[bytes]:
    """The same bytes, cut only after line ends."""
    pending, line = bytearray(), 1
    for block in blocks:
        cut = (block.rfind(b"\n") + 1) or (block.rfind(b"\r", 0, -1) + 1)
        if cut:
            yield bytes(pending) + block[:cut]
            pending.clear()
        pending += block[cut:]
        line += block.count(b"\n")
        _check_line(len(pending), path, line)
    yield bytes(pending)


def _wide_encoding(raw: bytes) -> str | None:
    for mark, encoding in MARKS.items():
        if raw.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero in every other byte of ASCII.
    even, odd = raw[0:400:2], raw[1:400:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if 2 * high.count(0) > len(high) and 10 * low.count(0) < len(low):
            return encoding
    return None


def _windows_text(raw: bytes, failed: str, source: Path | str, line: int) -> str:
    # A file that is UTF-8 elsewhere is damaged or mixed, and Windows-1252 would garble the rest of it.
    if failed != "utf-8" or UTF8_LETTER.search(raw):
        raise DataError(MIXED.format(failed.upper()), source, line)
    try:
        return raw.decode("cp1252")
    except UnicodeDecodeError as error:
        raise DataError(
            "is neither UTF-8, UTF-16 nor Windows-1252. Save it as UTF-8.", source, line
        ) from error


def _plain_newlines(text: str) -> str:
    # Files joined with `cat` keep a byte-order mark at each seam.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")


def _check_size(size: int, source: Path | str) -> None:
    if size > limits.FILE_BYTES:
        raise DataError(f"holds more than {limits.FILE_BYTES:,} bytes. Split it into several files.", source)


def _check_line(length: int, path: Path | str | None, line: int) -> None:
    if length > limits.LINE_CHARACTERS:
        raise DataError(f"the line is longer than {limits.LINE_CHARACTERS:,} characters.", path, line)
