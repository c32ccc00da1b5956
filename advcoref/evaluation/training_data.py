"""What a model has learnt from: the fingerprints that its run keeps, and the corpus itself."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from ..core.document import Document
from ..core.errors import AdvcorefError, DataError
from ..core.files import read_versioned, write_json
from ..core.runs import Run, find_folder
from ..data.corpora.catalogue import CORPORA
from ..data.corpora.entry import on_disk
from ..data.corpus import Corpus, fingerprint, open_corpus
from ..data.mixtures import JOINER
from .fingerprints import Fingerprint, TextIndex

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
LEARNT = ("train", "dev")  # dev chooses the best step, the threshold and the calibration
HELD_OUT = ("dev", "test")

BySplit = dict[str, list[Fingerprint]]


@dataclass
class TrainingText:
    """The contents of `fingerprints.json`: the train and dev documents of a model and of its parents."""

    public: BySplit = field(default_factory=dict)  # from the named corpora
    private: BySplit = field(default_factory=dict)
    held_out: BySplit = field(default_factory=dict)  # the run's own dev and test documents, in order
    is_complete: bool = True

    def add(self, corpus: Corpus, splits: Mapping[str, Sequence[Document]]) -> None:
        """Add the train and dev documents among `splits`, which are those of `corpus`."""
        for split in LEARNT:
            for document in splits.get(split, ()):
                origin = corpus.members[document.scheme] if corpus.members else corpus
                texts = self.public if origin.credit else self.private
                texts.setdefault(split, []).append(Fingerprint.of(document))

    def include(self, other: Self) -> None:
        """Add what another model has learnt from."""
        for ours, theirs in ((self.public, other.public), (self.private, other.private)):
            for split, texts in theirs.items():
                ours[split] = list(dict.fromkeys([*ours.get(split, ()), *texts]))
        self.is_complete &= other.is_complete

    def index(self, splits: Sequence[str]) -> TextIndex:
        groups = (texts.get(split, ()) for texts in (self.public, self.private) for split in splits)
        return TextIndex(text for group in groups for text in group)

    def published(self) -> Self:
        """The part that may leave the machine. Whoever can guess a passage can test it on a fingerprint."""
        return replace(self, private={}, held_out={}, is_complete=self.is_complete and not self.private)

    def write(self, run: Run) -> None:
        groups = {
            name: {split: [text.encode() for text in texts] for split, texts in getattr(self, name).items()}
            for name in ("public", "private", "held_out")
        }
        stored = {"format_version": FORMAT_VERSION, "complete": self.is_complete, **groups}
        write_json(run.fingerprints, stored)

    @classmethod
    def read(cls, run: Run) -> Self:
        stored = read_versioned(run.fingerprints, FORMAT_VERSION)
        try:
            public, private, held_out = (
                {split: list(map(Fingerprint.decode, texts)) for split, texts in stored[name].items()}
                for name in ("public", "private", "held_out")
            )
            return cls(public, private, held_out, stored["complete"])
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            advice = "Delete it, and it will be computed from the training data."
            raise DataError(f"is damaged ({error!r}). {advice}", run.fingerprints) from error


def training_text(run: Run, recorded: str | None, *, descendants: Sequence[Path] = ()) -> TrainingText:
    """What a model has learnt from. With no stored fingerprints, they come from its data if that is intact.

    Args:
        run: the model's folder, ready name or Hub id.
        recorded: the corpus that its config names, which serves if the folder has no `run.json`.
        descendants: the runs that led here, so that a circle of parents ends.
    """
    run = _located(run)
    if run.fingerprints.is_file():
        return TrainingText.read(run)
    record, text = run.read_record() if run.exists else None, TrainingText()
    if record and (parent := record.config.get("init_from")) and run.path not in descendants:
        text = training_text(Run(Path(parent)), None, descendants=[*descendants, run.path])
    with suppress(AdvcorefError):  # the data may have been moved since
        if (source := training_source(run, recorded)) and _needs_no_download(source):
            corpus = _reopen(run, source)
            splits = {split: corpus.documents(split) for split in LEARNT if split in corpus.splits}
            if corpus.credit or (record and _are_as_recorded(corpus, record.data, LEARNT)):
                text.add(corpus, splits)
                return text
    return replace(text, is_complete=False)


def training_source(run: Run, recorded: str | None) -> str | None:
    """The name or path of a model's training data, if that is known."""
    data = run.read_record().data if run.exists else {}
    if copy := data.get("copy"):  # of documents that were given in memory. It moves with the run
        return str((run.path / copy).resolve())
    is_named = recorded and all(name.partition(":")[0] in CORPORA for name in recorded.split(JOINER))
    return data.get("source") or (recorded if is_named else None)


def training_corpus(run: Run, recorded: str | None, *, flag: str) -> Corpus:
    """The corpus that a model learnt from, with the splits that it had then, even if its files have grown.

    Args:
        run, recorded: as for `training_text`.
        flag: how a user names other data, for the errors.
    """
    if not (source := training_source(run, recorded)):
        raise AdvcorefError(f"The model does not record where its training data is. Give {flag}.")
    try:
        corpus = _reopen(run, source)
        if corpus.first.credit or _are_as_recorded(corpus, run.read_record().data, HELD_OUT):
            return corpus
    except AdvcorefError as error:
        raise AdvcorefError(f"The model's training data cannot be opened, so give {flag}. {error}") from error
    text = TrainingText.read(run) if run.fingerprints.is_file() else TrainingText()
    if not text.held_out:
        raise AdvcorefError(
            f"{corpus.name} has changed since training, and the run keeps no fingerprints, so the check for "
            f"training text could not be made. Restore the data, or give {flag}."
        )
    return _split_as_before(corpus, text, flag)


def _split_as_before(corpus: Corpus, text: TrainingText, flag: str) -> Corpus:
    pooled = [(Fingerprint.of(document), document) for document in corpus.pooled()]
    by_text = {printed.whole: document for printed, document in reversed(pooled)}
    present, learnt = TextIndex(printed for printed, _ in pooled), text.index(["train"])
    splits = {"train": [document for printed, document in pooled if learnt.repeated_by(printed)]}
    for split, texts in text.held_out.items():
        matches = [present.repeated_by(printed) for printed in texts if printed.whole]
        if gone := matches.count([]):
            raise AdvcorefError(
                f"{corpus.name} has lost {gone:,} of the run's {len(texts):,} {split} documents. "
                f"Restore them, or give {flag}."
            )
        splits[split] = [by_text[whole] for whole in dict.fromkeys(match[0] for match in matches)]
    log.info("%s has changed since training. Its splits are the documents that they were.", corpus.name)
    files = [file for part in corpus.parts.values() for file in part]
    fixed: dict[str, Any] = {"parts": dict.fromkeys(splits, files), "_items": splits, "fold": None}
    members = (replace(corpus.first, **fixed), *corpus.members[1:]) if corpus.members else ()
    return replace(corpus, **fixed, members=members)


def _reopen(run: Run, source: str) -> Corpus:
    if not run.exists:
        return open_corpus(source)
    record = run.read_record()
    return open_corpus(source, split_seed=record.data["split_seed"], language=record.config.get("language"))


def _are_as_recorded(corpus: Corpus, data: Mapping[str, Any], splits: Sequence[str]) -> bool:
    return all(
        split in corpus.splits and fingerprint(corpus.documents(split)) == data["splits"][split]["hash"]
        for split in splits
        if split in data["splits"]
    )


def _needs_no_download(source: str) -> bool:
    entries = (CORPORA.get(member.partition(":")[0]) for member in source.split(JOINER))
    return all(on_disk(entry.folder, entry.sources) for entry in entries if entry)


def _located(run: Run) -> Run:
    """The folder of a model that may be named by its ready name or its Hub id."""
    if (folder := find_folder(run.path)).is_dir():
        return Run(folder)
    from huggingface_hub import try_to_load_from_cache  # slow to import

    with suppress(ValueError):  # it is no Hub id
        if isinstance(config := try_to_load_from_cache(run.path.as_posix(), "config.json"), str):
            return Run(Path(config).parent)
    return run
