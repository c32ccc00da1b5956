"""A resolver's answers on disk, so that no text is resolved twice and a stopped test goes on."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from itertools import starmap
from pathlib import Path
from typing import Any

from ..core.document import Clusters, Document, Span, TreeClusters, TreeMention
from ..core.errors import AdvcorefError
from ..core.files import json_hash, read_versioned, write_text
from .named import Failure, NamedResolver

log = logging.getLogger(__name__)

FORMAT_VERSION = 2  # version 1 has no `chains`


class RememberingResolver:
    """A Resolver. Given a `folder`, it keeps the answers there, without any of the text.

    With `fresh`, earlier answers are not used, and are deleted once there is a new one to keep.
    """

    def __init__(self, resolver: NamedResolver, folder: Path | None = None, *, fresh: bool = False):
        self.resolver, self.folder = resolver, folder and folder / str(resolver.identity)
        self._answers: dict[str, Clusters] = {}
        self.unused = self._files() if fresh else []  # the files of earlier answers
        for path in () if fresh else self._files():
            with suppress(AdvcorefError, LookupError, TypeError, AttributeError):  # it is only resolved again
                self._answers |= _read_answers(path)
        if self._answers:
            log.info("Using %s's answers for %s documents.", resolver.name, f"{len(self._answers):,}")

    @property
    def failures(self) -> list[Failure]:
        return self.resolver.failures

    @property
    def note(self) -> str | None:
        return self.resolver.note

    def view(self, document: Document) -> Document:
        return self.resolver.view(document)

    def __call__(self, documents: Sequence[Document]) -> Sequence[Clusters]:
        if self.resolver.identity is None:
            return self.resolver(documents)
        keys, new = list(map(self.resolver.key, documents)), []
        for key, document in zip(keys, documents, strict=True):
            if key in self._answers:
                self.resolver.note_answered(document)
            else:
                new.append(document)
        if new:
            self.resolver(new, self._keep)
        return [self.resolver.as_corpus_marks(self._answers.get(key, ())) for key in keys]

    def forget(self) -> None:
        for path in self._files():
            path.unlink(missing_ok=True)
            with suppress(OSError):  # until the last has gone
                path.parent.rmdir()

    def _files(self) -> list[Path]:
        return list(self.folder.glob("*.json")) if self.folder else []

    def _keep(self, answers: dict[str, Clusters]) -> None:
        self._answers |= answers
        while self.unused:  # a later call must not mix them with the new ones
            self.unused.pop().unlink(missing_ok=True)
        if self.folder:
            chains = {key: found.chains for key, found in answers.items() if isinstance(found, TreeClusters)}
            stored = json.dumps(
                {"format_version": FORMAT_VERSION, "answers": answers, "chains": chains}, default=sorted
            )
            write_text(self.folder / f"{json_hash(list(answers))[:16]}.json", stored)


def _read_answers(path: Path) -> dict[str, Clusters]:
    stored = read_versioned(path, FORMAT_VERSION)
    answers = {
        key: tuple(tuple(Span(*span) for span in cluster) for cluster in clusters)
        for key, clusters in stored["answers"].items()
    }
    for key, chains in stored.get("chains", {}).items():
        answers[key] = TreeClusters(answers[key], (tuple(starmap(_mention, chain)) for chain in chains))
    return answers


def _mention(nodes: Any, head: Any, parents: Any) -> TreeMention:
    return TreeMention(tuple(map(tuple, nodes)), tuple(head), frozenset(map(tuple, parents)))
