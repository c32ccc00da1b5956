"""Another program that a resolver runs. A time limit ends it together with all its children."""

import os
import signal
import threading
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from subprocess import PIPE, Popen, TimeoutExpired
from tempfile import TemporaryFile

from ..core.errors import AdvcorefError
from .isolation import Connection, Crash, Unusable, timed_out

STDERR_SHOWN = 300  # characters
SECONDS_TO_EXIT = 3  # after its input is closed


class Process:
    """Raises Crash if the program exits early or takes too long."""

    def __init__(self, words: Sequence[str], environment: Mapping[str, str] | None = None):
        self._stderr = TemporaryFile()  # noqa: SIM115 a pipe that nobody reads would fill up and block it
        self._child = Popen(
            words, stdin=PIPE, stdout=PIPE, stderr=self._stderr, env=environment, start_new_session=True
        )

    @property
    def is_running(self) -> bool:
        return self._child.poll() is None

    def ask(self, line: str, timeout: float | None) -> str:
        """Send one line, and read one."""
        assert self._child.stdin and self._child.stdout
        with self._limit(timeout):
            with suppress(OSError):  # it has exited, and the read will show that
                self._child.stdin.write(f"{line}\n".encode())
                self._child.stdin.flush()
            answer = self._child.stdout.readline()
        if not answer:
            self._let_exit()
            raise self._exit_crash()
        return _decode(answer)

    def finish(self, text: str, timeout: float | None) -> str:
        """Send all its input, and read all its output."""
        with self._limit(timeout):
            output, _ = self._child.communicate(text.encode())
        if self._child.returncode:
            raise self._exit_crash()
        return _decode(output)

    def close(self) -> None:
        assert self._child.stdout
        self._let_exit()
        self._child.stdout.close()
        self._stderr.close()

    @contextmanager
    def _limit(self, seconds: float | None) -> Iterator[None]:
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            self._kill()

        timer = threading.Timer(seconds or 0, expire)
        if seconds:
            timer.start()
        try:
            yield
        except BaseException:  # an interrupt must leave none of its processes behind
            self._kill()
            raise
        finally:
            timer.cancel()
        if expired.is_set():
            self._child.wait()
            raise timed_out(seconds)

    def _let_exit(self) -> None:
        assert self._child.stdin
        with suppress(OSError):
            self._child.stdin.close()
        try:
            self._child.wait(SECONDS_TO_EXIT)
        except TimeoutExpired:
            self._kill()
            self._child.wait()

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL) if hasattr(os, "killpg") else self._child.kill()

    def _exit_crash(self) -> Crash:
        size = self._stderr.seek(0, os.SEEK_END)
        self._stderr.seek(max(0, size - 8 * STDERR_SHOWN))
        last = _decode(self._stderr.read()).strip().rpartition("\n")[2][-STDERR_SHOWN:]
        return Crash(f"exited with status {self._child.returncode}" + (f": {last}" if last else "."))


class LastingProcess(Connection):
    """Loads its model once, and answers a line at a time. Loading never counts against the timeout.

    It starts at once, and again after a crash or a timeout.
    """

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


def _decode(output: bytes) -> str:
    return output.decode("utf-8-sig", "replace").replace("\r\n", "\n")
