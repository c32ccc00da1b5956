"""A corpus by name or by path: the one way that commands reach data."""

import hashlib
import json
import logging
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path

from ..document import Document
from ..errors import AdvcorefError, unknown
from . import published
from .catalogue import CORPORA, Kind, Reader, locate
from .download import Unreachable
from .faults import reporting
from .formats import format_of, read_files
from .gap import GapExample, is_gap, read_gap_files
from .jsonlines import to_record
from .layout import LANGUAGES, SPLIT_NAMES, find_splits
from .published import SPLITS
from .textfile import bare_name

log = logging.getLogger(__name__)

DEFAULT = "ontogum"
SINGLETON_SHARE = 0.1  # of chains. Corpora that leave singletons out still have a few, by accident.


@dataclass(frozen=True)
class Corpus:
    name: str
    source: str  # what `open_corpus` takes to open it again
    parts: Mapping[str, Sequence[Path]]  # each split's files; under "all" if the data is not split
    kind: Kind = "clusters"
    language: str = "en"
    licence: str | None = None
    credit: str | None = None
    split_seed: int | None = None
    read: Reader = read_files
    _documents: dict[str, list[Document]] = field(default_factory=dict, repr=False, compare=False)

    @property
    def splits(self) -> tuple[str, ...]:
        return SPLITS if "all" in self.parts else tuple(self.parts)

    @property
    def is_split(self) -> bool:
        """False if the same documents serve as every split."""
        return "all" not in self.parts or (self.split_seed is not None and self.kind != "gap")

    @cached_property
    def singletons(self) -> bool:
        """Whether mentions that corefer with nothing are labelled."""
        if self.credit or self.kind != "clusters":
            return bool(self.credit) and CORPORA[self.name.partition(":")[0]].singletons
        sizes = [len(chain) for document in self._read(next(iter(self.parts))) for chain in document.clusters]
        return sizes.count(1) > SINGLETON_SHARE * len(sizes)

    def files(self, split: str) -> list[Path]:
        return list(self.parts[self._part(split)])

    def documents(self, split: str) -> list[Document]:
        if self.kind == "gap":
            raise AdvcorefError(
                f"{self.name} has GAP's pronoun-name pairs, and no chains. Give a corpus of documents."
            )
        part = self._part(split)
        if part == "all" and self.split_seed is not None:
            return _seeded_split(self._read(part), self.split_seed, self.name)[SPLIT_NAMES[split]]
        return list(self._read(part))

    def gap_examples(self, split: str) -> list[GapExample]:
        if self.source == "starter":
            return open_corpus("starter-gap").gap_examples("test")
        if self.kind != "gap":
            raise AdvcorefError(f"{self.name} has documents, and no rows in GAP's format.")
        with reporting() as faults:
            return read_gap_files(self.files(split), faults)

    def _part(self, split: str) -> str:
        if split in self.parts:
            return split
        for part in self.parts:  # dev and development are one split
            if split in SPLIT_NAMES and (part == "all" or SPLIT_NAMES[part] == SPLIT_NAMES[split]):
                return part
        raise unknown(f"split of {self.name}", split, self.splits)

    def _read(self, part: str) -> list[Document]:
        if part not in self._documents:
            with reporting() as faults:
                documents = self.read(self.parts[part], faults)
            self._documents[part] = documents
        return self._documents[part]


def open_corpus(name_or_path: str | PathLike[str] | None = None, *, split_seed: int | None = None) -> Corpus:
    """Open a named corpus or the user's files. Documents are read when a split is first asked for.

    Data that is not split serves whole as every split, unless `split_seed` parts it 80/10/10 by document.
    """
    if name_or_path is None:
        try:
            return open_corpus(DEFAULT)
        except Unreachable as error:
            log.warning("USING THE STARTER CORPUS, whose scores only show that things work. %s", error)
            return open_corpus("starter")
    if isinstance(name_or_path, str) and name_or_path.partition(":")[0].lower() in CORPORA:
        return _named(name_or_path.lower())
    return _on_path(str(name_or_path), split_seed)


def _named(source: str) -> Corpus:
    name, _, fold = source.partition(":")
    folds = [f"litbank:{number}" for number in range(published.LITBANK_FOLDS)]
    if source != name and source not in folds:
        raise unknown("corpus", source, [*CORPORA, *folds])
    entry = CORPORA[name]
    folder = locate(entry.folder, entry.sources)
    splits = published.litbank_splits(folder, int(fold)) if fold else entry.splits(folder)
    parts = {split: [folder / file for file in files] for split, files in splits.items()}
    return Corpus(
        source, source, parts, entry.kind, entry.language, entry.licence, entry.credit, read=entry.read
    )


def _on_path(given: str, split_seed: int | None) -> Corpus:
    place, _, language = given.rpartition(":")
    if language not in LANGUAGES:
        place, language = given, ""
    path = Path(place).expanduser()
    if not place or not path.exists():
        if path.suffix or len(path.parts) > 1:
            raise AdvcorefError(f"There is no file or folder {given}.")
        raise AdvcorefError(f"{unknown('corpus', given, CORPORA)} Or give the path of a file or folder.")
    parts, code = find_splits(path, language or None)
    first = next(iter(parts.values()))[0]
    whole = path.resolve() if path.is_dir() else path.absolute()
    return Corpus(
        bare_name(whole / "_" if not whole.name else whole),
        f"{whole}:{language}" if language else str(whole),
        parts,
        "gap" if is_gap(first) else "clusters",
        "fr" if format_of(first) == "tei" else code,
        split_seed=split_seed,
    )


def _seeded_split(documents: Sequence[Document], seed: int, name: str) -> dict[str, list[Document]]:
    if len(documents) < len(SPLITS):
        raise AdvcorefError(
            f"{name} has {len(documents)} document(s), too few for train, dev and test. Give at least 3."
        )
    keys = sorted(document.doc_key for document in documents)
    random.Random(seed).shuffle(keys)
    tenth = max(1, round(len(keys) / 10))
    held_out = dict.fromkeys(keys[:tenth], "dev") | dict.fromkeys(keys[tenth : 2 * tenth], "test")
    return {
        split: [document for document in documents if held_out.get(document.doc_key, "train") == split]
        for split in SPLITS
    }


def fingerprint(documents: Iterable[Document]) -> str:
    """A hash of the documents' content, whatever encoding or spacing their files had."""
    digest = hashlib.sha256()
    for document in documents:
        digest.update(json.dumps(to_record(document)).encode())
    return digest.hexdigest()
