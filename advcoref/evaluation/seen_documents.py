"""Keeps the text that a model has learnt from out of its test scores. Texts are compared by content."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..core.runs import Run
from ..data.corpora.entry import Entry
from ..data.corpora.layout import SPLIT_NAMES
from ..data.corpus import Corpus
from ..data.faults import quoted
from ..data.formats.gap import GapExample
from .fingerprints import Fingerprint, TextIndex
from .training_data import LEARNT, training_source, training_text

log = logging.getLogger(__name__)

# For each split that is asked for, the splits of a model's own data that it may not repeat.
FORBIDDEN = {"train": (), "dev": ("train",), "test": LEARNT}
STRAY_SHARE = 0.002  # Counter-GAP, for one, quotes LitBank's novels in 2 of its 4,008 rows


def refuse_seen(name: str, run: Run, recorded: str | None, corpus: Corpus, split: str) -> Corpus:
    """Check that a model may be scored on a split.

    Args:
        name: what messages call the model.
        run: its folder, ready name or Hub id.
        recorded: the corpus that its config names.
        corpus, split: what it is to be scored on. `train` allows any text, and `dev` allows its dev text.

    Returns:
        The corpus to score. If unsplit data holds text that `split` allows on purpose, it becomes that
        split, so that no table takes the result for a test score.

    Raises:
        AdvcorefError: if the model, or one that it was adapted from, has learnt from any of the split.
    """
    asked, text, items = SPLIT_NAMES.get(split, "test"), training_text(run, recorded), corpus.items(split)
    if seen := objectionable(name, text.index(FORBIDDEN[asked]), corpus, split):
        is_trained = bool(seen_items(text.index(["train"]), seen))
        how, allowing = ("has trained", "train") if is_trained else ("was chosen", "dev")
        example = seen[0].doc_key if isinstance(seen[0], Document) else seen[0].id
        raise AdvcorefError(
            f"{name} {how} on {len(seen):,} of these {len(items):,} {corpus.noun}s of {corpus.name}, such as "
            f"{quoted(example)}, so its score would be too high. Test it on other data, or leave out --data "
            f"for its own held-out documents. To score these on purpose, give --split {allowing}."
        )
    if not text.is_complete and asked != "train":
        if corpus.is_used_whole and _holds(corpus, training_source(run, recorded)):
            raise AdvcorefError(f"{name} has trained on part of {corpus.name}. Test it on other data.")
        log.warning(
            f"The check that {name} has not trained on {corpus.name} could not be made in full: some of its "
            "training text has no fingerprints, and is private, gone or changed."
        )
    if asked == "test" or corpus.is_split or (text.is_complete and not seen_items(text.index(LEARNT), items)):
        return corpus
    return replace(corpus, parts={asked: corpus.files(split)}, _items={asked: items})


def count_seen(run: Run, recorded: str | None, corpus: Corpus, split: str) -> int:
    """How many of the split's items the model has learnt from. The arguments are `refuse_seen`'s."""
    forbidden = FORBIDDEN[SPLIT_NAMES.get(split, "test")]
    return len(seen_items(training_text(run, recorded).index(forbidden), corpus.items(split)))


def objectionable(name: str, learnt: TextIndex, corpus: Corpus, split: str) -> list[Document | GapExample]:
    """The split's items that repeat `learnt`, unless they are a stray few of a published challenge set."""
    seen = seen_items(learnt, items := corpus.items(split))
    if seen and corpus.credit and corpus.kind != Entry.kind and len(seen) <= STRAY_SHARE * len(items):
        log.warning(f"{len(seen)} of the {len(items):,} texts of {corpus.name} were in {name}'s training.")
        return []
    return seen


def seen_items(known: TextIndex, items: Iterable[Document | GapExample]) -> list[Document | GapExample]:
    """The documents, or rows like GAP's, that repeat a known text."""
    texts = ((item, item if isinstance(item, Document) else item.text) for item in items)
    return [item for item, text in texts if known.repeated_by(Fingerprint.of(text))]


def without_repeats(splits: Mapping[str, Sequence[Document]]) -> dict[str, list[Document]]:
    """The splits, less the dev documents that test repeats and the training documents that either repeats.

    Test stays whole, so that its scores compare with others'. So does a split that would have no chains left.
    """
    kept = {
        name: [(Fingerprint.of(document), document) for document in documents]
        for name, documents in splits.items()
    }
    for name, later in (("dev", ["test"]), ("train", ["dev", "test"])):
        held_out = [text for split in later for text, _ in kept.get(split, ())]
        while name in kept:  # with fewer documents, what looked like boilerplate may count as a repeat
            index = TextIndex(text for text, _ in kept[name])
            repeated = {whole for text in held_out for whole in index.repeated_by(text)}
            rest = [(text, document) for text, document in kept[name] if text.whole not in repeated]
            if not repeated or not any(document.clusters for _, document in rest):
                break
            kept[name] = rest
    return {name: [document for _, document in texts] for name, texts in kept.items()}


def _holds(corpus: Corpus, source: str | None) -> bool:
    return bool(source and corpus.source and Path(source).is_relative_to(corpus.source))
