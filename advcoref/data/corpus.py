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
from typing import Any, ClassVar

from ..core.document import Document
from ..core.errors import AdvcorefError, DataError, unknown
from ..text.tokens import checked_language
from .corpora.catalogue import CORPORA
from .corpora.download import Unreachable
from .corpora.entry import SPLITS, Entry, Reader, locate
from .corpora.layout import LANGUAGES, SPLIT_NAMES, find_splits
from .faults import reporting
from .folds import Fold, split_off_fold
from .formats.conllu_details import with_details
from .formats.documents import document_files, read_files
from .formats.gap import GapExample, holds_examples, read_gap_files, write_gap
from .formats.jsonlines import to_record
from .formats.writing import check_writable, write_documents
from .mixtures import JOINER, added_documents, split_mixture
from .textfile import bare_name, extension

log = logging.getLogger(__name__)

DEFAULT = "ontogum"
SINGLETON_SHARE = 0.1  # of chains. Corpora that leave singletons out still have a few, by accident.


@dataclass(frozen=True)
class Corpus:
    """Documents with chains, in splits. A split is read when it is first asked for."""

    noun: ClassVar[str] = "document"  # for one of its items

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
    _items: dict[str, list[Any]] = field(default_factory=dict, repr=False, compare=False)
    fold: Fold | None = None  # if given, it deals all the documents into new splits
    members: tuple["Corpus", ...] = ()  # of a mixture. All but the first only add training documents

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
    def is_used_whole(self) -> bool:
        return "all" in self.parts and self.split_seed is None and not self.fold

    @property
    def is_split(self) -> bool:
        """False if the same documents serve as every split."""
        return not self.is_used_whole

    @property
    def has_training_split(self) -> bool:
        return self.is_split and "train" in self.splits

    def training_corpus(self) -> "Corpus | None":
        """What a system that is tested on it is taken to have learnt from."""
        return self if self.has_training_split else None

    @cached_property
    def singletons(self) -> bool:
        """Whether mentions that corefer with nothing are labelled."""
        if self.marks_singletons is not None:
            return self.marks_singletons
        sizes = [len(chain) for document in self._read(next(iter(self.parts))) for chain in document.clusters]
        return sizes.count(1) > SINGLETON_SHARE * len(sizes)

    def files(self, split: str) -> list[Path]:
        return list(self.parts[self._part(split)])

    def documents(self, split: str) -> list[Document]:
        """Read a split.

        Args:
            split: `train`, `dev` or `test`.

        Returns:
            Its documents, with their chains.
        """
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

    def items(self, split: str) -> list[Any]:
        """What a split holds, whichever kind of corpus this is."""
        return self.documents(split)

    def pooled(self) -> list[Any]:
        """The items of every split."""
        return [item for part in self.parts for item in self._read(part)]

    def in_fold(self, fold: Fold) -> "Corpus":
        """The same documents, split as that fold of a cross-validation splits them."""
        if self.fold or isinstance(self, GapCorpus):
            raise AdvcorefError(f"{self.name} cannot be cut into folds. Give a whole corpus of documents.")
        name, source = (f"{whole}:{fold}" for whole in (self.name, self.source))
        return replace(self, name=name, source=source, split_seed=None, fold=fold)

    def gap_examples(self, split: str) -> list[GapExample]:
        raise AdvcorefError(f"{self.name} has documents, and no rows in GAP's format.")

    @staticmethod
    def output_format(out: Path, count: int | None) -> str:
        """The format that `out` names. Raises if that cannot hold `count` items; None stands for several."""
        return check_writable(out, count)

    @staticmethod
    def write(items: Iterable[Any], out: Path, *, whole: bool = False) -> None:
        """Write items of its kind. `whole` also writes the fields that no command reads."""
        # Named corpora's readers leave those fields in their lines of CoNLL-U.
        write_documents(
            (with_details(item) if whole and item.other_fields is None else item for item in items), out
        )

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

    def _read(self, part: str) -> list[Any]:
        if part not in self._items:
            with reporting() as faults:
                items = self.read(self.parts[part], faults)
            self._items[part] = items
        return self._items[part]


class GapCorpus(Corpus):
    """Rows like GAP's: a pronoun and two candidates in a snippet, with no chains."""

    noun = "example"
    singletons = has_training_split = False

    @property
    def is_split(self) -> bool:
        return "all" not in self.parts

    def training_corpus(self) -> Corpus:
        training = open_corpus("starter" if self.name == "starter-gap" else None)
        log.info("%s is taken for the training text. --train-data names another.", training.name)
        return training

    def documents(self, split: str) -> list[Document]:
        raise AdvcorefError(
            f"{self.name} has GAP's pronoun-name pairs, and no chains. Give a corpus of documents."
        )

    def gap_examples(self, split: str) -> list[GapExample]:
        return list(self._read(self._part(split)))

    items = gap_examples

    @staticmethod
    def output_format(out: Path, count: int | None) -> str:
        if extension(out) not in (".tsv", ".csv"):
            raise DataError("names no format for GAP. End it in .tsv or .csv.", out)
        return "gap"

    @staticmethod
    def write(items: Iterable[Any], out: Path, *, whole: bool = False) -> None:
        write_gap(items, out, other_columns=whole)


def open_corpus(
    name_or_path: str | PathLike[str] | None = None,
    *,
    split_seed: int | None = None,
    catalogue: Mapping[str, Entry] = CORPORA,
    language: str | None = None,
) -> Corpus:
    """Open a named corpus, which is downloaded if need be, or the user's files.

    Args:
        name_or_path: a name in `catalogue`, a file or a folder. None is the default corpus.
            An ending such as `:fold2of5` or `:fold2of5:seed1` picks a fold of all its documents.
            `a+b` is a mixture: `a`, with `b`'s training documents beside its own.
        split_seed: splits unsplit data 80/10/10 by document. Without it, every split is the whole data.
        catalogue: the corpora that have names.
        language: the code of the user's files. `PATH:es` says the same. A named corpus has a fixed one.

    Returns:
        The corpus. Its `documents(split)` are read when they are first asked for.
    """
    if name_or_path is None:
        try:
            return open_corpus(DEFAULT)
        except Unreachable as error:
            log.warning("USING THE STARTER CORPUS, whose scores only show that things work. %s", error)
            return open_corpus("starter")
    whole, fold = split_off_fold(str(name_or_path))
    open_part = partial(open_corpus, catalogue=catalogue, language=language)
    if fold:
        return open_part(whole).in_fold(fold)
    is_name = isinstance(name_or_path, str)  # a `Path` is never a mixture or a name
    first, *others = split_mixture(whole, partial(_exists, catalogue)) if is_name else [whole]
    if others:
        return _mixture(open_part(first, split_seed=split_seed), list(map(open_part, others)))
    if is_name and whole.partition(":")[0].lower() in catalogue:
        corpus = _named(whole.lower(), catalogue)
        if language not in (None, corpus.language):
            raise AdvcorefError(f"{corpus.name} is in {corpus.language!r}, and not in {language!r}.")
        return corpus
    return _on_path(whole, split_seed, language and checked_language(language))


def language_of(name_or_path: str, language: str | None = None) -> str:
    """The language of the corpus that `open_corpus` would open. A named one is not downloaded for this."""
    first = member_sources(split_off_fold(name_or_path)[0])[0]
    entry = CORPORA.get(first.partition(":")[0].lower())
    return entry.language if entry else open_corpus(first, language=language).language


def member_sources(source: str) -> list[str]:
    """The names or paths in a mixture, or the one of any other corpus. A fold belongs to the first."""
    whole, fold = split_off_fold(source)
    first, *others = split_mixture(whole, partial(_exists, CORPORA))
    return [f"{first}:{fold}" if fold else first, *others]


def _exists(catalogue: Mapping[str, Entry], source: str) -> bool:
    paths = filter(None, (source, re.sub(":[a-z]{2,3}$", "", source)))
    is_named = JOINER not in source and source.partition(":")[0].lower() in catalogue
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
    kind, read = (GapCorpus, entry.read_rows) if entry.read_rows else (Corpus, entry.read)
    return kind(source, source, parts, *described, read=read, marks_singletons=entry.singletons)


def _on_path(source: str, split_seed: int | None, asked: str | None) -> Corpus:
    path_text, _, language = source.rpartition(":")
    if language not in LANGUAGES and not (
        re.fullmatch("[a-z]{2,3}", language) and path_text and not Path(source).exists()
    ):
        path_text, language = source, asked or ""
    path = Path(path_text).expanduser()
    if not path_text or not path.exists():
        if path.suffix or len(path.parts) > 1:
            raise AdvcorefError(f"There is no file or folder {source}.")
        raise AdvcorefError(f"{unknown('corpus', source, CORPORA)} Or give the path of a file or folder.")
    parts, code = find_splits(path, language or None)
    whole = path.resolve() if path.is_dir() else path.absolute()
    name = bare_name(whole / "_" if not whole.name else whole)
    absolute = f"{whole}:{language}" if language else str(whole)
    read = partial(read_files, language=code)
    return _of_files(name, absolute, parts, read, language=code, split_seed=split_seed)


def open_unrepaired(path: str) -> Corpus:
    """A file or folder as one split, with repeated mentions left in, as the reference scorer reads a key."""
    return _of_files(path, path, {"all": document_files(Path(path))}, partial(read_files, repair=False))


def _of_files(
    name: str, source: str, parts: Mapping[str, Sequence[Path]], read: Reader, **fields: Any
) -> Corpus:
    if holds_examples(next(iter(parts.values()))[0]):
        return GapCorpus(name, source, parts, "gap", read=read_gap_files, **fields)
    return Corpus(name, source, parts, read=read, **fields)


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
