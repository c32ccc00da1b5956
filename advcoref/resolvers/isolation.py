"""Calls a resolver that may crash or hang, and finds the document on which it does."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ..core.document import Clusters, Document
from ..core.errors import OUT_OF_MEMORY, AdvcorefError, is_out_of_memory
from ..data.faults import quoted
from ..evaluation.benchmark import Resolver, resolve

log = logging.getLogger(__name__)


class Crash(Exception):
    """A resolver's failure, in words that need no exception's name before them."""


class _Timeout(BaseException):
    """Not an Exception, so that a resolver's own `except` cannot swallow it."""


def resolve_isolating(
    function: Resolver,
    documents: Sequence[Document],
    timeout: float | None,
    keep: Callable[[Sequence[Document], Sequence[Clusters]], None] | None = None,
) -> list[Clusters]:
    """A call that fails is halved, until one document is to blame or both halves succeed."""
    try:
        with _time_limit(timeout):
            found = list(resolve(function, documents))
    except AdvcorefError:  # it says what is wrong already
        raise
    except (Exception, SystemExit, _Timeout) as error:
        cause = _describe(error)
    else:
        if keep:
            keep(documents, found)
        return found
    if len(documents) == 1:
        raise AdvcorefError(f"On document {quoted(documents[0].doc_key)} the resolver {cause}")
    half = len(documents) // 2
    found = resolve_isolating(function, documents[:half], timeout, keep)
    found += resolve_isolating(function, documents[half:], timeout, keep)
    log.warning("Fewer at a time worked, but on %d documents together the resolver %s", len(documents), cause)
    return found


def _describe(error: BaseException) -> str:
    if isinstance(error, Crash | _Timeout):
        return str(error)
    return (
        f"failed. {OUT_OF_MEMORY}" if is_out_of_memory(error) else f"raised {type(error).__name__}: {error}"
    )


@contextmanager
def _time_limit(seconds: float | None) -> Iterator[None]:
    if seconds is None:
        yield
        return
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        raise AdvcorefError("A timeout needs the main thread of a Unix system. Leave it out.")

    def expire(*_: object) -> None:
        raise _Timeout(f"timed out after {seconds:g} s.")

    before = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
