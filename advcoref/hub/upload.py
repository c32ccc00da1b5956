"""Sends an exported folder to the Hub in one commit. Every failure ends in a retry or in one line."""

import logging
from collections.abc import Callable
from functools import partial
from json import JSONDecodeError
from pathlib import Path
from typing import Any, TypeVar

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
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from ..core.errors import AdvcorefError
from ..core.files import file_hash
from ..model.locating import TIMEOUT_SECONDS, hub_fault
from ..model.storage import WEIGHTS

log = logging.getLogger(__name__)

Answer = TypeVar("Answer")

ATTEMPTS, FIRST_WAIT = 3, 1  # in seconds, tripled each time
LONGEST_WAIT = 60  # seconds. If the Hub asks for more, stop and tell the user
UPLOAD_SECONDS = 120  # of silence, not in all
OUR_FOLDERS = ("results/", "ablation/")
ADVICE = {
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
    """Send `folder` to `repo` and return its address. The same run again updates its results and card."""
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
    added = [CommitOperationAdd(name, path) for name, path in files.items()]
    deleted = map(CommitOperationDelete, stale)
    message = "Upload the model, its results and its card"
    api.create_commit(repo, [*added, *deleted], commit_message=message, parent_commit=remote.sha)
    if public and remote.private:
        api.update_repo_settings(repo, private=False)


def _weights_hash(remote: ModelInfo) -> str | None:
    return next((f.lfs.sha256 for f in remote.siblings or () if f.rfilename == WEIGHTS and f.lfs), None)


def _attempt(request: Callable[[], Answer], timeout: float) -> Answer:
    def once() -> Answer:
        session = get_session()
        usual, session.timeout = session.timeout, httpx.Timeout(timeout, connect=TIMEOUT_SECONDS)
        try:
            return request()
        except (httpx.HTTPError, OSError, ValueError, RuntimeError) as error:
            raise _PassingFault(error) from error
        finally:
            session.timeout = usual

    def announce(state: Any) -> None:
        log.info("Trying again in %d s, because %s.", state.upcoming_sleep, state.outcome.exception().fault)

    def wait(state: Any) -> float:
        return float(max(wait_exponential(FIRST_WAIT, exp_base=3)(state), state.outcome.exception().wait))

    retry = retry_if_exception(lambda error: isinstance(error, _PassingFault) and error.wait <= LONGEST_WAIT)
    stop = stop_after_attempt(ATTEMPTS)
    return Retrying(retry=retry, stop=stop, wait=wait, before_sleep=announce, reraise=True)(once)


class _PassingFault(AdvcorefError):
    def __init__(self, error: Exception):
        self.fault = _passing_fault(error)
        asked = error.response.headers.get("Retry-After", "") if isinstance(error, HfHubHTTPError) else ""
        self.wait = int(asked) if asked.isdecimal() else 0
        super().__init__(f"Could not push: {self.fault}. Try again later.")


def _passing_fault(error: BaseException) -> str:
    """Describe an error that is worth retrying, and raise any other."""
    if isinstance(error, RuntimeError) and error.__cause__:  # as the client wraps a failed large file
        error = error.__cause__
    if isinstance(
        error, OfflineModeIsEnabled | httpx.ConnectError | httpx.TimeoutException | httpx.ProxyError
    ):
        raise Unavailable(f"Could not push: {hub_fault(error)}.") from error
    if isinstance(error, HfHubHTTPError):
        if (status := error.response.status_code) in (408, 429) or status >= 500:
            return hub_fault(error)
        advice = ADVICE.get(status) or " ".join((error.server_message or "").split())
        raise AdvcorefError(f"Could not push: {hub_fault(error)}. {advice}".rstrip()) from error
    if isinstance(error, httpx.TransportError):
        return "the connection to the Hub broke"
    if isinstance(error, JSONDecodeError):  # the client reads a gateway's error page as JSON
        return "the Hub's answer was not JSON"
    raise AdvcorefError(f"Could not push: {' '.join(str(error).split())}") from error
