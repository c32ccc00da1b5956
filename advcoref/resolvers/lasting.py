"""A resolver in one lasting process, which loads its model once and answers a line at a time."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence

from ..core.errors import AdvcorefError
from .isolation import Connection, Crash, Unusable
from .process import Process


class LastingProcess(Connection):
    """Starts at once, and again after a crash or a timeout. Loading never counts against the timeout."""

    def __init__(self, name: str, words: Sequence[str], environment: Mapping[str, str] | None = None):
        self.name, self._words, self._environment = name, words, environment
        self._process: Process | None = None
        self._start()

    @abstractmethod
    def wait_until_loaded(self, process: Process) -> None: ...

    def ask(self, line: str, timeout: float | None) -> str:
        process = self._process if self._process and self._process.is_running else self._start()
        return process.ask(line, timeout)

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process = None

    def _start(self) -> Process:
        self.close()
        try:
            self._process = Process(self._words, self._environment)
            self.wait_until_loaded(self._process)
        except (Crash, AdvcorefError, OSError) as error:
            self.close()
            cause = f"It {error}" if isinstance(error, Crash) else error
            raise Unusable(f"{self.name} could not be started. {cause}") from None
        return self._process
