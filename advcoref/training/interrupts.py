"""Treats SIGTERM like Ctrl-C, and delays both until a step can be saved."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager


class Interrupted(KeyboardInterrupt):
    def __init__(self, signal_number: int):
        super().__init__()
        self.signal_number = signal_number


def exit_status(stop: KeyboardInterrupt) -> int:
    return 128 + (stop.signal_number if isinstance(stop, Interrupted) else signal.SIGINT)


def terminable() -> AbstractContextManager[None]:
    """Either signal raises Interrupted."""

    def stop(number: int, _: object) -> None:
        raise Interrupted(number)

    return _handling(stop)


@contextmanager
def held_signals() -> Iterator[list[int]]:
    """Yield the list of signals that have arrived. A second Ctrl-C stops at once."""
    arrived: list[int] = []

    def hold(number: int, _: object) -> None:
        if arrived and number == signal.SIGINT:
            raise Interrupted(number)
        arrived.append(number)

    with _handling(hold):
        yield arrived


@contextmanager
def outliving_sigterm() -> Iterator[list[int]]:
    """Yield the list of SIGTERMs that have arrived. They stop nothing, and Ctrl-C works as before."""
    arrived: list[int] = []
    with _handling(lambda number, _: arrived.append(number), [signal.SIGTERM]):
        yield arrived


@contextmanager
def _handling(
    handler: Callable[[int, object], None], numbers: Iterable[int] = (signal.SIGINT, signal.SIGTERM)
) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, handler) for number in numbers if is_main}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
