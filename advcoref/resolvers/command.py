"""A resolver that is another program: JSON Lines in on stdin, and JSON Lines out on stdout."""

import os
import platform
import shlex
import shutil
import signal
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

import mslex

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..data.faults import Faults
from .exchange import question, read_answers
from .isolation import Crash

SCRIPTS = (".py", ".sh", ".js", ".pl", ".r", ".jar")
STDERR_SHOWN = 300  # characters


class Command:
    """The words are split by the system's rules, but no shell runs them. It starts once for each call."""

    def __init__(self, command: str):
        try:
            self.words = [os.path.expanduser(word) for word in _split(command)]  # noqa: PTH111 keeps `./`
        except ValueError as error:
            raise AdvcorefError(f"The command {command!r} cannot be split into words: {error}.") from None
        if not (program := self.words and shutil.which(self.words[0])):
            raise AdvcorefError(f"The command {command!r} names no program that can be run.")
        self.program = program  # given a bare name, Windows would find only an .exe

    @property
    def scripts(self) -> list[Path]:
        """The source files that the command names."""
        named = (Path(word) for word in self.words if word == self.words[0] or word.lower().endswith(SCRIPTS))
        return [path for path in named if os.path.isfile(path)]  # noqa: PTH113 allows a word too long for a name

    def __call__(self, documents: Sequence[Document]) -> list[Any]:
        questions = "".join(f"{question(document)}\n" for document in documents)
        text: dict[str, Any] = {"encoding": "utf-8", "errors": "replace"}
        words = [self.program, *self.words[1:]]
        with Popen(words, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True, **text) as process:
            try:
                answers, stderr = process.communicate(questions)
            except BaseException:  # a timeout or an interrupt must leave none of its processes behind
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
                raise
        if process.returncode:
            last = stderr.strip().rpartition("\n")[2][-STDERR_SHOWN:]
            raise Crash(f"exited with status {process.returncode}" + (f": {last}" if last else "."))
        return read_answers(answers.removeprefix("\ufeff"), documents, Faults(path="The command's output"))


def _split(command: str) -> list[str]:
    """On Windows a backslash separates folders, and only double quotes group words."""
    if platform.system() == "Windows":
        return mslex.split(command, like_cmd=False, ucrt=True)
    return shlex.split(command)
