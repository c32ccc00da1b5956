"""A corpus by name or by path: the one way that commands reach data."""

import hashlib
import json
import logging
import random
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

from ..core.document import Document
from ..core.errors import AdvcorefError, unknown
from ..text.tokens import checked_language
from .corpora.catalogue import CORPORA
from .corpora.download import Unreachable
from .corpora.entry import SPLITS, Entry, Reader, RowReader, locate
from .corpora.layout import LANGUAGES, SPLIT_NAMES, find_splits
from .faults import Faults, reporting
from .folds import Fold, split_off_fold
from .formats.documents import read_files
from .formats.gap import GapExample, is_gap, read_gap_files
from .formats.jsonlines import to_record
from .mixtures import JOINER, added_documents, split_mixture
from .textfile import bare_name

log = logging.getLogger(__name__)

DEFAULT = "ontogum"
SINGLETON_SHARE = 0.1  # of chains. Corpora that leave singletons out still have a few, by accident.


@dataclass(frozen=True)
class Corpus:
    name: str
    source: str  # what `open_corpus` takes to open it again
    parts: Mapping[str, Sequence[Path]]  # each split's files; under "all" if the data is not split
    kind: str = "clusters"  # names the task that scores it
    language: str = "en"
    licence: str | None = None
    credit: str | None = None
    split_seed: int | None = None
    read: Reader = read_files
    marks_singletons: bool | None = None  # None if its chains must show it
    read_rows: RowReader | None = None
    _documents: dict[str, list[Document]] = field(default_factory=dict, repr=False, compare=False)
    fold: Fold | None = None  # splits all its documents anew
    members: tuple["Corpus", ...] = ()  # of a mixture, which is the first of them but for its training split

    @property
    def first(self) -> "Corpus":
        """What its dev and test documents come from: a mixture's first member, or else itself."""
        if not self.members:
            return self
        return self.members[0].in_fold(self.fold) if self.fold else self.members[0]

    @property
    def splits(self) -> tuple[str, ...]:
        return SPLITS if "all" in self.parts or self.fold else tuple(self.parts)

    @property
    def is_starter(self) -> bool:
        return split_off_fold(self.source)[0] == "starter"

    @property
    def is_gap(self) -> bool:
        """Whether it holds rows like GAP's, and not documents with chains."""
        return self.kind == "gap" or self.read_rows is not None

    @property
    def is_used_whole(self) -> bool:
        return "all" in self.parts and self.split_seed is None and not self.fold

    @property
    def is_split(self) -> bool:
        """False if the same documents serve as every split."""
        return "all" not in self.parts or not (self.is_used_whole or self.is_gap)

    @cached_property
    def singletons(self) -> bool:
        """Whether mentions that corefer with nothing are labelled."""
        if self.is_gap or self.marks_singletons is not None:
            return bool(self.marks_singletons)
        sizes = [len(chain) for document in self._read(next(iter(self.parts))) for chain in document.clusters]
        return sizes.count(1) > SINGLETON_SHARE * len(sizes)

    def files(self, split: str) -> list[Path]:
        return list(self.parts[self._part(split)])

    def documents(self, split: str) -> list[Document]:
        if self.is_gap:
            raise AdvcorefError(
                f"{self.name} has GAP's pronoun-name pairs, and no chains. Give a corpus of documents."
            )
        if self.members and self.split_name(split) in ("train", "all"):
            others = {other.name: other.documents("train") for other in self.members[1:]}
            return [*self.first.documents(split), *added_documents(others, self.pooled())]
        if self.fold:
            pooled = self.pooled()
            return [pooled[n] for n in self.fold.positions(pooled)[self.split_name(split)]]
        part = self._part(split)
        if part == "all" and self.split_seed is not None:
            return _seeded_split(self._read(part), self.split_seed, self.name)[SPLIT_NAMES[split]]
        return list(self._read(part))

    def pooled(self) -> list[Document]:
        """The documents of every split."""
        return [document for part in self.parts for document in self._read(part)]

    def in_fold(self, fold: Fold) -> "Corpus":
        """The same documents, split as that fold of a cross-validation splits them."""
        if self.is_gap or self.fold:
            raise AdvcorefError(f"{self.name} cannot be cut into folds. Give a whole corpus of documents.")
        name, source = (f"{whole}:{fold}" for whole in (self.name, self.source))
        return replace(self, name=name, source=source, split_seed=None, fold=fold)

    def gap_examples(self, split: str) -> list[GapExample]:
        if self.is_starter:
            return open_corpus("starter-gap").gap_examples("test")
        if not self.is_gap:
            raise AdvcorefError(f"{self.name} has documents, and no rows in GAP's format.")
        with reporting() as faults:
            return self.read_examples(self.files(split), faults)

    def read_examples(self, files: Sequence[Path], faults: Faults) -> list[GapExample]:
        return (self.read_rows or read_gap_files)(files, faults)

    def split_name(self, split: str) -> str:
        """The corpus's own name for a split, so that `dev` and `development` are one."""
        if self.fold:
            if split not in SPLIT_NAMES:
                raise unknown(f"split of {self.name}", split, SPLITS)
            return SPLIT_NAMES[split]
        part = self._part(split)
        return SPLIT_NAMES[split] if part == "all" and not self.is_used_whole else part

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


def open_corpus(
    name_or_path: str | PathLike[str] | None = None,
    *,
    split_seed: int | None = None,
    catalogue: Mapping[str, Entry] = CORPORA,
    language: str | None = None,
) -> Corpus:
    """Open a named corpus or the user's files. Documents are read when a split is first asked for.

    Args:
        name_or_path: a name in `catalogue`, a file or a folder. None is the default corpus.
            An ending such as `:fold2of5` or `:fold2of5:seed1` picks a fold of all its documents.
            `a+b` is a mixture: `a`, with `b`'s training documents beside its own.
        split_seed: parts data that is not split 80/10/10 by document. Without it, all serves as every split.
        language: the code of the user's files. `PATH:es` says the same. Named corpora know their own.
    """
    if name_or_path is None:
        try:
            return open_corpus(DEFAULT)
        except Unreachable as error:
            log.warning("USING THE STARTER CORPUS, whose scores only show that things work. %s", error)
            return open_corpus("starter")
    whole, fold = split_off_fold(str(name_or_path))
    if fold:
        return open_corpus(whole, catalogue=catalogue, language=language).in_fold(fold)
    if (
        isinstance(name_or_path, str)
        and len(members := split_mixture(whole, partial(_exists, catalogue))) > 1
    ):
        first = open_corpus(members[0], split_seed=split_seed, catalogue=catalogue, language=language)
        return _mixture(
            first, [open_corpus(other, catalogue=catalogue, language=language) for other in members[1:]]
        )
    if isinstance(name_or_path, str) and name_or_path.partition(":")[0].lower() in catalogue:
        corpus = _named(name_or_path.lower(), catalogue)
        if language not in (None, corpus.language):
            raise AdvcorefError(f"{corpus.name} is in {corpus.language!r}, and not in {language!r}.")
        return corpus
    return _on_path(str(name_or_path), split_seed, language and checked_language(language))


def _exists(catalogue: Mapping[str, Entry], given: str) -> bool:
    paths = filter(None, (given, re.sub(":[a-z]{2,3}$", "", given)))
    is_named = JOINER not in given and given.partition(":")[0].lower() in catalogue
    return is_named or any(Path(path).expanduser().exists() for path in paths)


def _mixture(first: Corpus, others: Sequence[Corpus]) -> Corpus:
    members = (first, *others)
    if len({member.name for member in members}) < len(members):
        raise AdvcorefError("Each corpus of a mixture needs a name of its own.")
    for member in members:
        if member.kind != Entry.kind:
            raise AdvcorefError(f"{member.name} is a test set. Mix corpora of whole documents with chains.")
    name, source = (JOINER.join(getattr(member, key) for member in members) for key in ("name", "source"))
    licence, credit = (
        None if None in (texts := [getattr(member, key) for member in members]) else "; ".join(texts)
        for key in ("licence", "credit")
    )
    return replace(first, name=name, source=source, licence=licence, credit=credit, members=members)


def _named(source: str, catalogue: Mapping[str, Entry]) -> Corpus:
    name, _, fold = source.partition(":")
    entry = catalogue[name]
    folds = [f"{name}:{number}" for number in range(entry.folds)]
    if source != name and source not in folds:
        raise unknown("corpus", source, [*catalogue, *folds])
    folder = locate(entry.folder, entry.sources)
    splits = entry.splits(folder, int(fold)) if fold else entry.splits(folder)
    parts = {split: [folder / file for file in files] for split, files in splits.items()}
    described = (entry.kind, entry.language, entry.licence, entry.credit)
    readers: dict[str, Any] = {"read": entry.read, "read_rows": entry.read_rows}
    return Corpus(source, source, parts, *described, marks_singletons=entry.singletons, **readers)


def _on_path(given: str, split_seed: int | None, asked: str | None) -> Corpus:
    place, _, language = given.rpartition(":")
    if language not in LANGUAGES and not (
        re.fullmatch("[a-z]{2,3}", language) and place and not Path(given).exists()
    ):
        place, language = given, asked or ""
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
        code,
        split_seed=split_seed,
        read=partial(read_files, language=code),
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
        digest.update(json.dumps(to_record(replace(document, conll_header=None))).encode())
    return digest.hexdigest()
