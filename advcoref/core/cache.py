"""The size of the cache, and its limit. Only encoders' features, which can be computed again, are removed."""

import logging
import math
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from .errors import AdvcorefError
from .files import cache_dir

log = logging.getLogger(__name__)

FEATURES = "features"
GIGABYTE, DEFAULT_GIGABYTES = 10**9, 20


def feature_limit() -> float:
    """In bytes."""
    gigabytes = os.environ.get("ADVCOREF_CACHE_GB") or DEFAULT_GIGABYTES
    with suppress(ValueError):
        if 0 <= float(gigabytes) < math.inf:
            return float(gigabytes) * GIGABYTE
    raise AdvcorefError(f"ADVCOREF_CACHE_GB must be a number of gigabytes, such as 20, not {gigabytes!r}.")


def files_in(folder: Path, pattern: str = "**/*") -> dict[Path, os.stat_result]:
    statuses = {}
    for path in filter(Path.is_file, folder.glob(pattern)):
        with suppress(OSError):  # another process has just removed it
            statuses[path] = path.stat()
    return statuses


def trim_features(keep: Iterable[Path]) -> None:
    """Remove the least recently used features until the rest are within the limit, but none of `keep`."""
    entries, kept = files_in(cache_dir(FEATURES), "*/*.npy"), set(keep)
    excess = sum(entry.st_size for entry in entries.values()) - feature_limit()
    for path in sorted(entries.keys() - kept, key=lambda path: entries[path].st_mtime_ns):
        if excess <= 0:
            break
        with suppress(OSError):
            path.unlink()
        excess -= entries[path].st_size
    if excess > 0:
        _warn_of_excess()


@cache
def _warn_of_excess() -> None:
    log.warning("The features in use exceed the cache's limit. Raise ADVCOREF_CACHE_GB to keep them all.")


def clear_features() -> None:
    if cache_dir(FEATURES).exists():
        shutil.rmtree(cache_dir(FEATURES))
