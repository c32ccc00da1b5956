"""Sends an exported folder to the Hub in one commit. Every failure ends in a retry or in one line."""

import logging
import time
from collections.abc import Callable
from functools import partial
from json import JSONDecodeError
from pathlib import Path
from typing import TypeVar

from huggingface_hub import (
    CommitOperationAdd,
    CommitOperationDelete,
    HfApi,
    ModelInfo,
    get_session,
    get_token,
)
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled, RepositoryNotFoundError
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from ..errors import AdvcorefError
from ..files import file_hash
from ..model.locating import TIMEOUT_SECONDS, hub_fault
from ..model.storage import WEIGHTS

log = logging.getLogger(__name__)

Answer = TypeVar("Answer")

WAITS = (1, 3)  # seconds before the second attempt, and before the third
LONGEST_WAIT = 60  # if the Hub asks for a longer one, the user had better know
UPLOAD_SECONDS = 120  # of silence, not in all
OUR_FOLDERS = ("results/", "ablation/")
MENDS = {
    401: "Log in again with `hf auth login`, or renew HF_TOKEN.",
    403: "Use a token that may write, and a --repo that is yours.",
    412: "Someone changed the repository during the upload. Look at it, then try again.",
}


class Unavailable(AdvcorefError):
    """There is no token or no network, so nothing can be sent from here."""


def user_name() -> str:
    if not get_token():
        raise Unavailable("There is no Hub token: run `hf auth login`, or set HF_TOKEN.")
    return str(_attempt(HfApi().whoami, TIMEOUT_SECONDS)["name"])


def upload(folder: Path, repo: str, *, public: bool = False, overwrite: bool = False) -> str:
    """Returns the repository's address. Sending the same run again updates its results and card."""
    api = HfApi()
    _attempt(partial(_send, api, folder, repo, public, overwrite), UPLOAD_SECONDS)
    return f"{api.endpoint}/{repo}"


def _send(api: HfApi, folder: Path, repo: str, public: bool, overwrite: bool) -> None:
    """Safe to repeat after a failure at any point. A repository stays private until its files are whole."""
    look = partial(api.model_info, repo, files_metadata=True, timeout=TIMEOUT_SECONDS)
    try:
        remote = look()
    except RepositoryNotFoundError:
        api.create_repo(repo, private=True, exist_ok=True)
        remote = look()
    if not (remote.private or public):
        raise AdvcorefError(f"{repo} is public. Add --public to publish there, or choose another --repo.")
    present = {file.rfilename for file in remote.siblings or ()} - {".gitattributes"}
    is_other = present and _weights_hash(remote) != file_hash(folder / WEIGHTS)
    if is_other and not overwrite:
        raise AdvcorefError(f"{repo} holds something other than this run. Add --overwrite, or give --repo.")
    files = {
        path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()
    }
    # Another model's tokenizer files, if left, could be read in place of these.
    stale = sorted(name for name in present - set(files) if is_other or name.startswith(OUR_FOLDERS))
    api.create_commit(
        repo,
        [
            *(CommitOperationAdd(name, path) for name, path in files.items()),
            *map(CommitOperationDelete, stale),
        ],
        commit_message="Upload the model, its results and its card",
        parent_commit=remote.sha,
    )
    if public and remote.private:
        api.update_repo_settings(repo, private=False)


def _weights_hash(remote: ModelInfo) -> str | None:
    return next((f.lfs.sha256 for f in remote.siblings or () if f.rfilename == WEIGHTS and f.lfs), None)


def _attempt(request: Callable[[], Answer], timeout: float) -> Answer:
    waits = iter(WAITS)
    while True:
        session = get_session()
        usual, session.timeout = session.timeout, httpx.Timeout(timeout, connect=TIMEOUT_SECONDS)
        try:
            return request()
        except (httpx.HTTPError, OSError, ValueError, RuntimeError) as error:
            fault, wait = _passing_fault(error), next(waits, None)
            asked = _asked_wait(error)
            if wait is None or asked > LONGEST_WAIT:
                raise AdvcorefError(f"Could not push: {fault}. Try again later.") from error
            log.info("Trying again in %d s, because %s.", max(wait, asked), fault)
            time.sleep(max(wait, asked))
        finally:
            session.timeout = usual


def _passing_fault(error: BaseException) -> str:
    """What went wrong, if another attempt may work. Otherwise this raises."""
    if isinstance(error, RuntimeError) and error.__cause__:  # as the client wraps a failed large file
        error = error.__cause__
    if isinstance(
        error, OfflineModeIsEnabled | httpx.ConnectError | httpx.TimeoutException | httpx.ProxyError
    ):
        raise Unavailable(f"Could not push: {hub_fault(error)}.") from error
    if isinstance(error, HfHubHTTPError):
        if (status := error.response.status_code) in (408, 429) or status >= 500:
            return hub_fault(error)
        mend = MENDS.get(status) or " ".join((error.server_message or "").split())
        raise AdvcorefError(f"Could not push: {hub_fault(error)}. {mend}".rstrip()) from error
    if isinstance(error, httpx.TransportError):
        return "the connection to the Hub broke"
    if isinstance(error, JSONDecodeError):  # the client reads a gateway's error page as JSON
        return "the Hub's answer was not JSON"
    raise AdvcorefError(f"Could not push: {' '.join(str(error).split())}") from error


def _asked_wait(error: Exception) -> int:
    asked = error.response.headers.get("Retry-After", "") if isinstance(error, HfHubHTTPError) else ""
    return int(asked) if asked.isdecimal() else 0
