"""Other packages' resolvers. Each runs in a process of its own, with the Python that `python=` names."""

import json
import logging
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from ..core.document import Document
from ..core.errors import AdvcorefError
from .contract import ResolverPlugin
from .isolation import Crash, Outcomes, isolating
from .process import LastingProcess, Process
from .trees import Parser, to_conllu

log = logging.getLogger(__name__)

SCRIPT = Path(__file__).with_name("worker.py")
BATCH_WORDS = 1000  # short documents share a call, since fastcoref's calls are costly to set up
NO_SPEAKER = "-"  # as in OntoNotes, on which these systems were trained

Record = dict[str, Any]


def plain_record(document: Document) -> Record:
    """Its sentences and speakers, without the empty sentences and blank words that tokenizers trip on."""
    spans = [range(first, last + 1) for first, last in document.sentence_spans if first <= last]
    words = [word if any(map(str.isprintable, word.strip())) else "_" for word in document.words]
    speakers = document.speakers
    return {
        "sentences": [[words[at] for at in span] for span in spans],
        "speakers": [[speakers[at] or NO_SPEAKER for at in span] for span in spans] if speakers else None,
    }


class Worker(LastingProcess):
    """Talks to worker.py. `record` gives what the package is sent of a document."""

    def __init__(
        self,
        package: str,
        python: str | None,
        settings: Mapping[str, object],
        record: Callable[[Document], Record] = plain_record,
    ):
        self.package, self.settings, self.record = package, settings, record
        if not (program := shutil.which(_expanded(python) or sys.executable)):
            raise AdvcorefError(
                f"python={python} is no program. Give a path such as {package}-env/bin/python."
            )
        self.python = program
        environment = os.environ | {"PYTHONHASHSEED": "0"}  # the same answers in every run
        for name in ("PYTHONPATH", "PYTHONHOME") if python else ():
            environment.pop(name, None)  # they would bring our libraries into its environment
        super().__init__(package, [program, str(SCRIPT)], environment)

    def wait_until_loaded(self, process: Process) -> None:
        log.info("Loading %s.", self.package)
        request = json.dumps({"package": self.package, "settings": self.settings})
        reply = json.loads(process.ask(request, None))
        if reply.get("error", "").startswith("PackageNotFoundError"):
            raise AdvcorefError(
                f"It is not installed for {self.python}. Install {self.package} in a separate environment, "
                "and add `,python=ENVIRONMENT/bin/python` to the resolver."
            )
        self.identity = _result(reply)  # the package's version

    def outcomes(self, documents: Sequence[Document], timeout: float | None) -> Outcomes:
        for batch in _batches(documents):
            yield from isolating(partial(self._answers, timeout), batch)

    def _answers(self, timeout: float | None, documents: Sequence[Document]) -> list[Any]:
        if not documents[0].words:
            return [()]
        answers = _result(json.loads(self.ask(json.dumps(list(map(self.record, documents))), timeout)))
        return [[chain for chain in answer if chain] for answer in answers]


def _batches(documents: Sequence[Document]) -> Iterator[list[Document]]:
    """An empty document is a batch by itself."""
    batch: list[Document] = []
    words = 0
    for document in documents:
        size = len(document.words) or BATCH_WORDS
        if batch and words + size > BATCH_WORDS:
            yield batch
            batch, words = [], 0
        batch.append(document)
        words += size
    if batch:
        yield batch


def _result(reply: Record) -> Any:
    if "error" in reply:
        raise Crash(f"raised {reply['error']}")
    return reply["result"]


def _expanded(path: str | None) -> str | None:
    """A shell leaves `~` alone in the middle of a spec."""
    return path and os.path.expanduser(path)  # noqa: PTH111 keeps a Hub id's slash on Windows


@dataclass(frozen=True)
class Fastcoref(ResolverPlugin):
    """An F-coref or LingMess model of the fastcoref package."""

    model: str = "biu-nlp/f-coref"
    python: str | None = None
    device: str | None = None

    def load(self) -> Worker:
        return Worker("fastcoref", self.python, {"model": _expanded(self.model), "device": self.device})


@dataclass(frozen=True)
class Maverick(ResolverPlugin):
    """A model of the maverick-coref package."""

    model: str = "sapienzanlp/maverick-mes-ontonotes"
    python: str | None = None
    device: str | None = None
    follows_corpus_on_singletons = True

    def load(self) -> Worker:
        return Worker("maverick-coref", self.python, {"model": _expanded(self.model), "device": self.device})


@dataclass(frozen=True)
class Stanza(ResolverPlugin):
    """Stanza's coref processor."""

    language: str = "en"
    package: str | None = None  # Stanza's name for one of the language's coref models
    folder: str | None = None  # of models that are already downloaded
    python: str | None = None
    device: str | None = None
    follows_corpus_on_singletons = True

    def load(self) -> Worker:
        settings = {"language": self.language, "package": self.package, "folder": _expanded(self.folder)}
        return Worker("stanza", self.python, settings | {"device": self.device})


@dataclass(frozen=True)
class Xrenner(ResolverPlugin):
    """xrenner's English rules, on the trees of a spaCy parser."""

    scheme: Literal["OntoNotes", "GUM"] = "OntoNotes"
    parser: str = "en_core_web_sm"
    python: str | None = None

    def load(self) -> Worker:
        # Changed text has no gold trees, so clean text is parsed too. Else a drop would include the parser's.
        parser = Parser(self.parser)
        settings = {"scheme": self.scheme}
        return Worker(
            "xrenner", self.python, settings, lambda text: {"conllu": to_conllu(parser.parse(text))}
        )
