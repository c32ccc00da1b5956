"""A resolver that is another program: JSON Lines in on stdin, and JSON Lines out on stdout."""

import os
import platform
import shlex
import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import mslex

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..core.files import file_hash
from ..data.faults import Faults
from .contract import ResolverPlugin
from .exchange import question, read_answers
from .isolation import Connection, Outcomes, isolating
from .lasting import LastingProcess
from .process import Process

SCRIPTS = (".py", ".sh", ".js", ".pl", ".r", ".jar")
SECONDS_TO_LOAD = 600
WARM_UP = Document("warm-up", (("Ann", "saw", "her", "dog", "."),))


@dataclass(frozen=True)
class Command(ResolverPlugin):
    """A program that reads documents as JSON Lines, and prints their clusters."""

    command: str = ""
    alive: bool = False  # whether it answers each line as it comes, so that one process can serve every test
    free_text = ("command",)

    @property
    def words(self) -> list[str]:
        """Split by the system's rules. On Windows backslashes stay, and only double quotes group words."""
        is_windows = platform.system() == "Windows"
        try:
            words = (
                mslex.split(self.command, like_cmd=False, ucrt=True)
                if is_windows
                else shlex.split(self.command)
            )
        except ValueError as error:
            raise AdvcorefError(
                f"The command {self.command!r} cannot be split into words: {error}."
            ) from None
        return [os.path.expanduser(word) for word in words]  # noqa: PTH111 keeps `./`

    def load(self) -> Connection:
        words = self.words
        if not (program := words and shutil.which(words[0])):  # by itself, Windows finds only an .exe
            raise AdvcorefError(f"The command {self.command!r} names no program that can be run.")
        scripts = filter(
            os.path.isfile, [words[0], *(word for word in words if word.lower().endswith(SCRIPTS))]
        )
        identity = [str(Path.cwd()), *(file_hash(Path(script)) for script in scripts)]
        words[0] = program
        connection = _LineByLine(f"The command {self.command!r}", words) if self.alive else _OnceACall(words)
        connection.identity = identity
        return connection


class _OnceACall(Connection):
    def __init__(self, words: Sequence[str]):
        self._words = words

    def outcomes(self, documents: Sequence[Document], timeout: float | None) -> Outcomes:
        def run(batch: Sequence[Document]) -> list[Any]:
            with closing(Process(self._words)) as process:
                return _read(process.finish("".join(f"{question(text)}\n" for text in batch), timeout), batch)

        return isolating(run, documents)

    def close(self) -> None:
        pass


class _LineByLine(LastingProcess):
    def wait_until_loaded(self, process: Process) -> None:
        _read(process.ask(question(WARM_UP), SECONDS_TO_LOAD), [WARM_UP])

    def outcomes(self, documents: Sequence[Document], timeout: float | None) -> Outcomes:
        for document in documents:
            yield from isolating(partial(self._answer, timeout), [document])

    def _answer(self, timeout: float | None, documents: Sequence[Document]) -> list[Any]:
        line = self.ask(question(documents[0]), timeout)
        try:
            return _read(line, documents)
        except AdvcorefError:
            self.close()  # after a stray line, each answer would be read as the next document's
            raise


def _read(output: str, documents: Sequence[Document]) -> list[Any]:
    return read_answers(output, documents, Faults(path="The command's output"))
