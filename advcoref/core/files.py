"""Files on disk: where the cache is, and writes that never leave half a file."""

import hashlib
import json
import os
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .errors import AdvcorefError, DataError

PARTIAL = ".partial"  # ends the name of anything half written
PATIENCE_SECONDS = 10.0  # for another program to close a file that must be replaced


def cache_dir(*parts: str) -> Path:
    """A folder under `$ADVCOREF_CACHE`, or else under the user's cache. It may not exist yet."""
    from platformdirs import user_cache_path  # slow enough to show in `--help`

    return Path(os.environ.get("ADVCOREF_CACHE") or user_cache_path("advcoref", appauthor=False), *parts)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block succeeds, and is removed if it doesn't."""
    scratch = path.with_name(f".{uuid.uuid4().hex}{PARTIAL}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            if path.is_file():  # a private file's new content is private from its first byte
                scratch.touch(0o600)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            move_into_place(scratch, path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise AdvcorefError(f"Could not write {path}: {error.strerror or error}.") from error


def move_into_place(source: Path, target: Path) -> None:
    """Rename `source` over a file or an empty folder, whose permissions it takes.

    On Windows, wait while either is open.
    """
    copy_permissions(target, source)
    if sys.platform != "win32":
        source.replace(target)
        return
    from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

    if source.is_dir() and target.is_dir():
        target.rmdir()
    locked, patience = retry_if_exception_type(PermissionError), stop_after_delay(PATIENCE_SECONDS)
    try:
        Retrying(retry=locked, stop=patience, wait=wait_fixed(0.05), reraise=True)(source.replace, target)
    except PermissionError as error:
        raise PermissionError(error.errno, "it is read-only, or open in another program") from error


def copy_permissions(old: Path, new: Path) -> None:
    """Give `new` the mode and group of `old`, if that exists and the file system has them."""
    if os.name != "posix" or not old.exists():
        return
    status = old.stat()
    mode = stat.S_IMODE(status.st_mode)
    try:
        if new.stat().st_gid != status.st_gid:
            os.chown(new, -1, status.st_gid)
    except OSError:  # what the old group could do is not granted to another
        mode &= ~stat.S_IRWXG
    with suppress(OSError):
        new.chmod(mode)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """Read a JSON file that advcoref wrote, refusing a format newer than this release knows."""
    try:
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise DataError(f"cannot be read: {error.strerror}.", path) from error
    except ValueError as error:
        raise DataError(f"is damaged ({error}).", path) from error
    if not isinstance(stored, dict) or not isinstance(stored.get("format_version"), int):
        raise DataError("has no format_version, so advcoref did not write it.", path)
    check_version(stored["format_version"], newest, path)
    return stored


def check_version(version: int, newest: int, source: str | Path) -> None:
    if version > newest:
        raise DataError(
            f"has format version {version}, and this release reads up to {newest}. Upgrade advcoref.", source
        )


def file_hash(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def json_hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
