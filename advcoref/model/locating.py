"""From a folder, a ready name or a Hub id to a folder, with a quick answer when the Hub is out of reach."""

import glob
import logging
from pathlib import Path, PurePosixPath
from typing import Any

from huggingface_hub import (
    HfApi,
    constants,
    get_hf_file_metadata,
    hf_hub_url,
    snapshot_download,
    try_to_load_from_cache,
)
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import httpx, validate_repo_id  # type: ignore[attr-defined]

from ..core.errors import AdvcorefError
from ..core.runs import find_folder

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10  # the client has none of its own, and would wait for ever on a silent network
# No code and no pickles.
MODEL_FILES = ["*.json", "*.txt", "*.model", "*.codes"]
MODEL_FILES += [f"{name}.safetensors" for name in ("model", "own-weights", "adapters")]


def locate_model(source: str, *, subfolder: str | None = None, **options: Any) -> Path:
    """`options` are `from_pretrained`'s: `revision`, `token`, `cache_dir` and so on."""
    folder = find_folder(source)
    if folder.is_file():
        raise AdvcorefError(f"{source} is a file. Give a model's folder, or its Hub id.")
    if not folder.is_dir():
        if not is_repo_id(source):
            raise AdvcorefError(f"There is no folder {source}.")
        return _download(source, PurePosixPath(subfolder or ""), **options)
    return folder / (subfolder or "")


def is_repo_id(text: str) -> bool:
    try:
        validate_repo_id(text)
    except HFValidationError:
        return False
    return True


def cached_folder(repo: str, subfolder: str | PurePosixPath = "", **options: Any) -> Path | None:
    """Where the cache has the model's config. `options` are `revision` and `cache_dir`."""
    config = try_to_load_from_cache(repo, str(PurePosixPath(subfolder, "config.json")), **options)
    return Path(config).parent if isinstance(config, str) else None


def hub_fault(error: Exception) -> str:
    """What went wrong with a request, as part of a sentence."""
    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE forbids reaching the Hub"
    if isinstance(error, HfHubHTTPError):
        return f"the Hub answered {error.response.status_code} {error.response.reason_phrase}".rstrip()
    return f"the Hub cannot be reached ({str(error).rstrip('.') or type(error).__name__})"


def only_in_cache(
    repo: str,
    revision: str | None = None,
    *,
    token: str | bool | None = None,
    cache_dir: str | Path | None = None,
) -> bool:
    """Whether the Hub is out of reach, so the cached `repo` is used. transformers would retry for minutes."""
    if Path(repo).is_dir() or not is_repo_id(repo):
        return False
    try:
        address = hf_hub_url(repo, "config.json", revision=revision)
        get_hf_file_metadata(address, token=token, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    except (HfHubHTTPError, httpx.TransportError, OfflineModeIsEnabled) as error:
        if not cached_folder(repo, revision=revision, cache_dir=cache_dir):
            raise OSError(f"it is neither a folder nor a cached model, and {hub_fault(error)}") from error
        return True
    return False


def _download(
    repo: str,
    subfolder: PurePosixPath,
    *,
    revision: str | None = None,
    token: str | bool | None = None,
    cache_dir: str | Path | None = None,
    force_download: bool = False,
    local_files_only: bool = False,
) -> Path:
    api, fault = HfApi(token=token), "local_files_only forbids reaching the Hub"
    try:
        if not local_files_only:
            api.model_info(repo, revision=revision, timeout=TIMEOUT_SECONDS)
            if not cached_folder(repo, subfolder, revision=revision, cache_dir=cache_dir):
                log.info("Downloading %s.", repo)
            where: dict[str, Any] = {"revision": revision, "token": token, "cache_dir": cache_dir}
            patterns = [str(PurePosixPath(glob.escape(str(subfolder)), name)) for name in MODEL_FILES]
            snapshot = snapshot_download(
                repo, allow_patterns=patterns, force_download=force_download, **where
            )
            return Path(snapshot, subfolder)
    except (HfHubHTTPError, httpx.TransportError, OfflineModeIsEnabled) as error:
        fault = hub_fault(error)
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            fault += ". Check the name, and for a private model run `hf auth login`"
    if folder := cached_folder(repo, subfolder, revision=revision, cache_dir=cache_dir):
        log.info("Using the cached copy of %s, because %s.", repo, fault)
        return folder
    raise AdvcorefError(f"{repo} is neither a folder nor a cached model, and {fault}.")
