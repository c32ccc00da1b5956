"""A resolver that is another program: JSON Lines or CoNLL-U goes in, and comes out with chains."""

import os
import platform
import shlex
import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mslex

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..core.files import file_hash
from ..data.faults import Faults
from ..data.textfile import read_text
from .contract import ResolverPlugin
from .exchange import Format, question, questions, read_answers, read_conllu_answers
from .isolation import Connection, Crash, Outcomes, isolating
from .process import LastingProcess, Process

SCRIPTS = (".py", ".sh", ".js", ".pl", ".r", ".jar")
SECONDS_TO_LOAD = 600
INPUT, OUTPUT = "{input}", "{output}"
OUTPUT_NAME = "The command's output"
WARM_UP = Document("warm-up", (("Ann", "saw", "her", "dog", "."),))


@dataclass(frozen=True)
class Command(ResolverPlugin):
    """A program that reads documents as JSON Lines or CoNLL-U, and writes their chains."""

    command: str = ""
    alive: bool = False  # whether it answers each line as it comes, so that one process can serve every test
    format: Format = "jsonl"
    free_text = ("command",)

    @property
    def sees_conllu(self) -> bool:
        return self.format == "conllu"

    @property
    def words(self) -> list[str]:
        """Split by the system's rules. On Windows backslashes stay, and only double quotes group words."""
        try:
            if platform.system() == "Windows":
                words = mslex.split(self.command, like_cmd=False, ucrt=True)
            else:
                words = shlex.split(self.command)
        except ValueError as error:
            raise AdvcorefError(
                f"The command {self.command!r} cannot be split into words: {error}."
            ) from None
        return [os.path.expanduser(word) for word in words]  # noqa: PTH111 keeps `./`

    def load(self) -> Connection:
        words = self.words
        if not (program := words and shutil.which(words[0])):  # by itself, Windows finds only an .exe
            raise AdvcorefError(f"The command {self.command!r} names no program that can be run.")
        if self.alive and (self.sees_conllu or any(INPUT in word or OUTPUT in word for word in words)):
            raise AdvcorefError(
                "A command that stays alive reads lines of JSON on stdin. Leave out alive=true."
            )
        scripts = [words[0], *(word for word in words if word.lower().endswith(SCRIPTS))]
        hashes = [file_hash(Path(script)) for script in filter(os.path.isfile, scripts)]
        words[0] = program
        name = f"The command {self.command!r}"
        connection = _LineByLine(name, words) if self.alive else _OnceACall(words, self.format)
        connection.identity = [str(Path.cwd()), *hashes]
        return connection


class _OnceACall(Connection):
    def __init__(self, words: Sequence[str], format_name: Format):
        self._words, self._format = words, format_name

    def outcomes(self, documents: Sequence[Document], timeout: float | None) -> Outcomes:
        def run(batch: Sequence[Document]) -> list[Any]:
            output = self._run(questions(batch, self._format), timeout)
            read = read_conllu_answers if self._format == "conllu" else read_answers
            return read(output, batch, Faults(path=OUTPUT_NAME))

        return isolating(run, documents)

    def _run(self, text: str, timeout: float | None) -> str:
        """Its words may name files with INPUT and OUTPUT, in place of stdin and stdout."""
        reads_file, writes_file = (any(mark in word for word in self._words) for mark in (INPUT, OUTPUT))
        with TemporaryDirectory() as folder:
            asked, answer = (Path(folder, f"{name}.{self._format}") for name in ("input", "output"))
            if reads_file:
                asked.write_bytes(text.encode())
            words = [word.replace(INPUT, str(asked)).replace(OUTPUT, str(answer)) for word in self._words]
            with closing(Process(words)) as process:
                printed = process.finish("" if reads_file else text, timeout)
            if not writes_file:
                return printed
            files = [answer] if answer.is_file() else list(answer.glob(f"**/*.{self._format}"))
            if len(files) != 1:
                raise Crash(f"wrote {len(files)} files of answers at {OUTPUT}, and not one.")
            return read_text(files[0])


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
    return read_answers(output, documents, Faults(path=OUTPUT_NAME))
