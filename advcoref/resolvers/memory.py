"""A resolver's answers on disk, so that no text is resolved twice and a stopped test goes on."""

import json
import logging
import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import starmap
from pathlib import Path
from typing import Any

from ..core.document import Clusters, Document, Span, TreeClusters, TreeMention, sort_clusters
from ..core.errors import AdvcorefError
from ..core.files import json_hash, read_versioned, write_text
from .named import NamedResolver

log = logging.getLogger(__name__)

FORMAT_VERSION = 2  # version 1 has no `chains`
SPOT_CHECKS = 3  # documents of a test that are resolved again, before an older set of answers is trusted

Answers = dict[str, Clusters]  # by `NamedResolver.key`


class RememberingResolver:
    """Resolves no text twice.

    Args:
        resolver: answers the texts that are new.
        folder: stores the answers, without any of the text. Each resolver has a folder in it, which holds its
            first set of answers. Later sets lie in that folder's `2`, `3` and so on.
        fresh: use no stored answer, and begin a new set. Otherwise the latest set is used and extended. The
            resolver may have changed between sets, so an older one is used only while the two agree.
    """

    def __init__(self, resolver: NamedResolver, folder: Path | None = None, *, fresh: bool = False):
        self.resolver, self._root = resolver, folder and folder / str(resolver.identity)
        self._folder, self._asked, self._trusts_older = self._root, set[str](), not fresh
        self._sets: list[Answers] = []  # oldest first
        if root := self._root:
            numbers = sorted(int(path.name) for path in root.glob("*") if path.name.isdecimal())
            folders = [root, *(root / str(number) for number in numbers)]
            if fresh and (numbers or any(root.glob("*.json"))):
                folders.append(root / str(max(numbers, default=1) + 1))
                log.info(
                    "%s is asked anew. Its earlier answers stay, and --resume would use them.", resolver.name
                )
            self._folder, self._sets = folders[-1], list(map(_read_set, folders))
        self._answers = self._sets.pop() if self._sets else {}
        if self._answers:
            log.info("Using %s's answers for %s documents.", resolver.name, f"{len(self._answers):,}")

    def view(self, document: Document) -> Document:
        return self.resolver.view(document)

    def __call__(self, documents: Sequence[Document]) -> Sequence[Clusters]:
        if self.resolver.identity is None:
            return self.resolver(documents)
        keys, new = list(map(self.resolver.key, documents)), {}
        self._asked.update(keys)
        for key, document in zip(keys, documents, strict=True):
            if key in self._answers:
                self.resolver.note_answered(document)
            else:
                new[key] = document
        for older in reversed(self._sets) if self._trusts_older else ():
            self._recover(older, new)
        if new:
            self.resolver(list(new.values()), self._store)
        return [self.resolver.as_corpus_marks(self._answers.get(key, ())) for key in keys]

    def forget(self) -> None:
        """Delete the stored answers, unless some belong to texts that this call did not cover."""
        if self._root and all(answers.keys() <= self._asked for answers in (*self._sets, self._answers)):
            shutil.rmtree(self._root, ignore_errors=True)

    def _recover(self, older: Answers, new: dict[str, Document]) -> None:
        """Take from `new` the documents that `older` answers, if the resolver still answers alike."""

        def agrees() -> bool:
            shared = older.keys() & self._answers.keys()
            return all(sort_clusters(older[key]) == sort_clusters(self._answers[key]) for key in shared)

        known = [key for key in new if key in older]
        checked, rest = known[:SPOT_CHECKS], known[SPOT_CHECKS:]
        if rest and agrees():
            self.resolver([new.pop(key) for key in checked], self._store)
            if agrees() and all(key in self._answers for key in checked):
                self._store({key: older[key] for key in rest})
                for key in rest:
                    del new[key]

    def _store(self, answers: Answers) -> None:
        self._answers |= answers
        if self._folder:
            chains = {key: trees.chains for key, trees in answers.items() if isinstance(trees, TreeClusters)}
            stored = {"format_version": FORMAT_VERSION, "answers": answers, "chains": chains}
            path = self._folder / f"{json_hash(list(answers))[:16]}.json"
            write_text(path, json.dumps(stored, default=sorted))


def _read_set(folder: Path) -> Answers:
    answers: Answers = {}
    for path in folder.glob("*.json"):
        with suppress(AdvcorefError, LookupError, TypeError, AttributeError):  # it is only resolved again
            answers |= _read_file(path)
    return answers


def _read_file(path: Path) -> Answers:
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
