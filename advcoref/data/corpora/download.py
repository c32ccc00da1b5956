"""Downloads that are pinned to a commit, checked against a checksum, and never left half written."""

import hashlib
import logging
import os
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from ...core.errors import AdvcorefError, DataError
from ...core.files import file_hash, replacing

log = logging.getLogger(__name__)

HOST = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 8
CONNECTIONS = 8


class Unreachable(AdvcorefError):
    """The files are not on disk, and the network did not deliver them."""


@dataclass(frozen=True)
class Source:
    """Some files of a GitHub repository, under one checksum."""

    path: str  # owner/repository/commit/, and then any folder, with its closing slash
    files: Callable[[Path], Sequence[str]]  # may read an index that an earlier source has put in the folder
    sha256: str


def checksum(folder: Path, names: Sequence[str]) -> str:
    """The SHA-256 of what `sha256sum` prints for the files, taken in sorted order."""
    listing = "".join(f"{file_hash(folder / name)}  {name}\n" for name in sorted(names))
    return hashlib.sha256(listing.encode()).hexdigest()


def is_intact(sources: Sequence[Source], folder: Path) -> bool:
    try:
        return all(checksum(folder, source.files(folder)) == source.sha256 for source in sources)
    except (OSError, DataError):
        return False


def fetch(sources: Sequence[Source], folder: Path) -> Path:
    """Make `folder` hold exactly the pinned files. An interrupted download goes on where it stopped."""
    if is_intact(sources, folder):
        return folder
    from filelock import FileLock

    host = _host()
    staging = folder.with_name(f".{folder.name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f".{folder.name}.lock")):
            if is_intact(sources, folder):  # another process got there first
                return folder
            if folder.exists():
                log.warning("%s is damaged, and will be downloaded again.", folder)
            for source in sources:
                _fetch_source(source, host, staging)
            shutil.rmtree(folder, ignore_errors=True)
            staging.rename(folder)
    except OSError as error:
        raise AdvcorefError(f"Could not write {folder}: {error.strerror or error}.") from error
    return folder


def _host() -> str:
    if mirror := os.environ.get("ADVCOREF_MIRROR"):
        return mirror.rstrip("/")
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise Unreachable("HF_HUB_OFFLINE forbids downloads.")
    return HOST


def _fetch_source(source: Source, host: str, staging: Path) -> None:
    names = source.files(staging)
    missing = [name for name in names if not (staging / name).exists()]
    base = f"{host}/{source.path}"
    if missing:
        log.info("Downloading %d file(s) of %s", len(missing), "/".join(source.path.split("/")[:2]))
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            # A failure cancels the files that have not begun.
            list(pool.map(lambda name: _fetch_file(base + quote(name), staging / name), missing))
    if checksum(staging, names) != source.sha256:
        shutil.rmtree(staging)
        raise AdvcorefError(
            f"The files from {base} do not have their pinned checksum, and were discarded. "
            "A proxy or mirror may have altered them: try again, or from another network."
        )


def _fetch_file(url: str, path: Path) -> None:
    from pooch import HTTPDownloader
    from requests import RequestException

    with replacing(path) as scratch:
        try:
            HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=2**16)(url, scratch, None)
        except (RequestException, ValueError) as error:
            cause: BaseException = error
            while cause.__context__:  # the first error says it most plainly
                cause = cause.__context__
            raise Unreachable(
                f"{url} could not be fetched ({cause}). Run the command again to go on."
            ) from error
