"""Files on disk: where the cache is, and writes that are whole or absent."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import AdvcorefError, DataError

PARTIAL = ".partial"  # ends the name of anything half written


def cache_dir(*parts: str) -> Path:
    """A folder under `$ADVCOREF_CACHE`, or else under the user's cache. It may not exist yet."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("ADVCOREF_CACHE") or home / "advcoref").joinpath(*parts)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block succeeds, and is removed if it doesn't."""
    scratch = path.with_name(f".{uuid.uuid4().hex}{PARTIAL}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise AdvcorefError(f"Could not write {path}: {error.strerror or error}.") from error


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """Read one of our own JSON files, refusing a format newer than this release knows."""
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
