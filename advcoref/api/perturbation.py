"""`advcoref.perturb`: a corpus with its text changed and its labels moved along."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from os import PathLike
from typing import Any, NamedTuple

from ..adversarial.contract import Adversary
from ..adversarial.sets import AdversarySet, AnyAdversary, parse_adversary
from ..core.document import Document
from ..core.errors import AdvcorefError
from ..core.tables import Block, Table
from ..data.corpus import GapCorpus, open_corpus
from ..data.destination import reserve_corpus
from ..data.in_memory import Data, as_corpus
from ..evaluation.gap_rules import changed_examples, make_snippet
from ..leakage.pools import part_for
from ..perturbations.contract import Changed, Perturbation
from ..perturbations.sets import PerturbationSet, measure_change, parse_perturbation
from .arguments import AnyPath, Arguments, as_path
from .outcome import Outcome


class Change(NamedTuple):
    """Words `start` up to `stop` of the original `doc_key` became `new`. An insertion has no `old`."""

    doc_key: str
    start: int
    stop: int
    old: str
    new: str


@dataclass(frozen=True, repr=False)
class Perturbed(Outcome):
    """The changed documents, with their labels. `summary` is what `advcoref perturb --json` prints."""

    COLUMNS = Change._fields

    documents: list[Document]
    originals: list[Document]
    summary: dict[str, Any]
    _changed: Sequence[Changed]

    @cached_property
    def changes(self) -> list[Change]:
        """Every replacement, deletion and insertion of words."""
        return [change for changed in self._changed for change in _changes(self.originals, changed)]

    def blocks(self) -> list[Block]:
        summary, header = self.summary, ("Texts", "Texts changed, %", "Words changed, %")
        figures = [summary[name] for name in ("documents", "changed_documents", "changed_words")]
        return [Table(f"{summary['corpus']}, {summary['split']}", header, [figures], labels=0)]

    def rows(self) -> list[dict[str, Any]]:
        """A row for each of `changes`."""
        return [change._asdict() for change in self.changes]


def perturb(
    data: Data | None = None,
    perturbation: str | Perturbation | Sequence[str | Perturbation] | None = None,
    *,
    adversary: AnyAdversary | None = None,
    epoch: int = 0,
    split: str | None = None,
    language: str | None = None,
    seed: int = 0,
    out: AnyPath | None = None,
    overwrite: bool = False,
) -> Perturbed:
    """Change a corpus's text, and move its labels along.

    Each word list has a part for tests and a part for training. The training part is used for an
    `adversary`, for the split `train`, and for a file whose name says that it is that split.

    Args:
        data: a corpus's name, a path, documents or a dataset. None is the default corpus.
        perturbation: a spec such as `typos:rate=0.2`, an instance, or a list of them to apply in turn.
        adversary: in place of `perturbation`, a text adversary's spec or instance, such as `robust`. The
            result is what `train` would train on in `epoch`, so a `share` of the documents are changed.
        epoch: counted from 0.
        split: by default `test`, or `train` for an adversary. A file or a list of documents is used whole.
        language: the code of the data's language, unless it is a named corpus.
        seed: the same seed gives the same text.
        out: a file to write, ending in .jsonl, .conll or .conllu; for GAP, in .tsv.
        overwrite: whether `out` may replace a file that this function did not write.

    Returns:
        The `documents`, the `changes` that were made, and a `summary` of how much changed.
    """
    if bool(perturbation) == (adversary is not None):
        raise AdvcorefError("Give a perturbation, or else an adversary. `advcoref perturbations` lists them.")
    arguments, path = Arguments(perturb, locals()), as_path(out)
    if adversary is None:
        arguments.refuse("epoch", "needs --adversary")
    if data is None or isinstance(data, str | PathLike):
        corpus = open_corpus(data, language=language)
    else:
        corpus = as_corpus(data, language)
    part = part_for(corpus, split) if adversary is None else "training"
    split = split or ("train" if part == "training" else "test")
    chosen = parse_perturbation(perturbation, part=part) if perturbation else _text_adversaries(adversary)
    inputs = [perturbation, adversary]
    output = path and reserve_corpus("perturb", path, corpus, overwrite=overwrite, inputs=inputs)

    examples = corpus.gap_examples(split) if isinstance(corpus, GapCorpus) else None
    if examples and adversary is not None:
        raise AdvcorefError(f"{corpus.name} has no chains to train on. Give it a perturbation instead.")
    snippets = list(map(make_snippet, examples or ()))
    originals = [snippet.document for snippet in snippets] if examples else corpus.documents(split)
    if isinstance(chosen, PerturbationSet):
        changed = chosen.apply(originals, seed, corpus.language)
    else:
        changed = _epoch(chosen, originals, corpus.language, seed, epoch)
    documents = [text.whole(originals) for text in changed]
    with output.writing() if output else nullcontext():
        if path and examples:
            rows = dict(row for text in changed for row in changed_examples(text, examples, snippets))
            corpus.write([rows[number] for number in sorted(rows)], path)
        elif path:
            corpus.write(documents, path)
    summary = {
        "corpus": corpus.name,
        "split": corpus.split_name(split),
        **({"perturbation": chosen.spec} if perturbation else {"adversary": chosen.spec, "epoch": epoch}),
        "seed": seed,
        "documents": len(originals),
        **measure_change(originals, changed),
    }
    return Perturbed(documents, originals, summary, changed)


def _text_adversaries(adversary: AnyAdversary | None) -> AdversarySet:
    adversaries = parse_adversary(adversary or ())
    if all(type(member).rewrite is Adversary.rewrite for _, member in adversaries.members):
        raise AdvcorefError(f"{adversaries.name} changes no text. Give a text adversary, such as robust.")
    return adversaries


def _epoch(
    adversaries: AdversarySet, train: Sequence[Document], language: str, seed: int, epoch: int
) -> list[Changed]:
    if augmentation := adversaries.augmentation:
        augmentation.use_language(language)
        return augmentation.changed(train, seed=seed, epoch=epoch)
    # `rewrite` gives no word maps, so a document is paired with its original by key, and then word by word.
    numbers = {document.doc_key: number for number, document in enumerate(train)}
    changed = []
    for document in adversaries.rewrite(train, seed=seed, epoch=epoch):
        word_maps, size = {}, len(document.words)
        if (number := numbers.pop(document.doc_key, None)) is not None:
            is_aligned = len(train[number].words) == size
            word_maps[number] = [
                range(at, at + 1) if is_aligned else range(size) for at in range(len(train[number].words))
            ]
        changed.append(Changed(document, word_maps))
    return changed


def _changes(originals: Sequence[Document], changed: Changed) -> Iterator[Change]:
    words, reached = changed.document.words, 0
    key, stop = changed.document.doc_key, 0
    for number, word_map in changed.word_maps.items():
        original, key, stop = originals[number], originals[number].doc_key, 0
        for image, merged in groupby(word_map):
            start, stop = stop, stop + len(list(merged))
            if image.start > reached:
                yield Change(key, start, start, "", " ".join(words[reached : image.start]))
                reached = image.start
            if (old := original.words[start:stop]) != (new := words[reached : image.stop]):
                yield Change(key, start, stop, " ".join(old), " ".join(new))
            reached = max(reached, image.stop)
    if reached < len(words):
        yield Change(key, stop, stop, "", " ".join(words[reached:]))
