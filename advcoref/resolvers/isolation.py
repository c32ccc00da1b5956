"""Calls a resolver that may crash or hang, and finds the documents on which it does."""

import logging
import signal
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..core.document import Clusters, Document
from ..core.errors import OUT_OF_MEMORY, AdvcorefError, is_out_of_memory
from ..evaluation.benchmark import Resolver, as_clusters

log = logging.getLogger(__name__)


class Crash(Exception):
    """A failure on some documents. Its message finishes the sentence "The resolver ..."."""


class Unusable(AdvcorefError):
    """A fault that no document is to blame for, such as a wrong key. The resolver is not asked again."""


class _Timeout(BaseException):
    """Not an Exception, so that a resolver's `except` cannot swallow it."""


Outcomes = Generator[Clusters | Crash, None, None]  # one for each document, in order


class Connection(ABC):
    """A resolver outside this process, which keeps to a time limit by itself."""

    identity: object = None  # see ResolverPlugin.load

    @abstractmethod
    def outcomes(self, documents: Sequence[Document], timeout: float | None) -> Outcomes: ...

    def close(self) -> None:  # noqa: B027 not every connection holds anything
        """Release its process or its client."""

    def __call__(self, documents: Sequence[Document]) -> Iterator[Clusters]:
        for outcome in self.outcomes(documents, None):
            if isinstance(outcome, Crash):
                raise outcome
            yield outcome


def outcomes_of(
    function: Resolver | Connection, documents: Sequence[Document], timeout: float | None
) -> Outcomes:
    if isinstance(function, Connection):
        return function.outcomes(documents, timeout)

    def call(batch: Sequence[Document]) -> list[Any]:
        with _time_limit(timeout):
            return list(function(batch))

    return isolating(call, documents)


def isolating(call: Callable[[Sequence[Document]], Iterable[Any]], documents: Sequence[Document]) -> Outcomes:
    """A call that fails is halved, until one document is to blame or both halves succeed."""
    try:
        answers = list(call(list(documents)))
        if len(answers) != len(documents):
            raise Crash(f"gave {len(answers)} answers for {len(documents)} document(s).")
    except Unusable:
        raise
    except (Exception, SystemExit, _Timeout) as error:
        crash = _as_crash(error)
    else:
        yield from map(_checked, answers, documents)
        return
    if len(documents) == 1:
        yield crash
        return
    middle, is_explained = len(documents) // 2, False
    for half in (documents[:middle], documents[middle:]):
        for outcome in isolating(call, half):
            is_explained |= isinstance(outcome, Crash)
            yield outcome
    if not is_explained:
        log.warning(
            "Fewer at a time worked, but on %d documents together the resolver %s", len(documents), crash
        )


def timed_out(seconds: float | None) -> Crash:
    return Crash(f"timed out after {seconds:g} s.")


def _checked(answer: Any, document: Document) -> Clusters | Crash:
    try:
        return as_clusters(answer, document)
    except Exception as error:  # an answer may be a generator, which runs the resolver's code
        return _as_crash(error)


def _as_crash(error: BaseException) -> Crash:
    if isinstance(error, Crash | _Timeout):
        return Crash(str(error))
    if isinstance(error, AdvcorefError):
        return Crash(f"failed. {error}")
    if is_out_of_memory(error):
        return Crash(f"failed. {OUT_OF_MEMORY}")
    return Crash(f"raised {type(error).__name__}: {error}")


@contextmanager
def _time_limit(seconds: float | None) -> Iterator[None]:
    if seconds is None:
        yield
        return
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        raise Unusable("A timeout for this resolver needs the main thread of a Unix system. Leave it out.")

    def expire(*_: object) -> None:
        raise _Timeout(timed_out(seconds))

    before = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
