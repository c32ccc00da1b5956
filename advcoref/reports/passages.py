"""Links that were right until the names changed, with the text before and after: the paper's Table 1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ..core.document import Document
from ..leakage import Renamed
from ..perturbations.contract import Changed
from ..stress.links import Break
from ..stress.passages import Passage, make_passage
from .mistakes import Antecedents, gold_antecedents


@dataclass(frozen=True)
class Breakage:
    """Of the anaphors in renamed chains."""

    anaphors: int
    broken: int
    mended: int
    passages: list[Passage]


def find_breakage(
    documents: Sequence[Document],
    renamed: Renamed,
    before: Sequence[Antecedents],
    after: Sequence[Antecedents],
    most: int,
) -> Breakage:
    breaks, anaphors, mended = [], 0, 0
    for number, (document, chains) in enumerate(zip(documents, renamed.chains, strict=True)):
        changed = {document.clusters[index] for index in chains}
        for anaphor, chain in gold_antecedents(document).items():
            if chain in changed:
                old, new = before[number].get(anaphor), after[number].get(anaphor)
                anaphors, mended = anaphors + 1, mended + (old not in chain and new in chain)
                if old and old in chain and new not in chain:
                    breaks.append(Break(number, anaphor, old, new))
    shown = []
    for one in _clearest(breaks)[:most]:
        original = Changed.edited(one.number, documents[one.number])
        shown.append(make_passage(one, original, replace(original, document=renamed.documents[one.number])))
    return Breakage(anaphors, len(breaks), mended, shown)


def _clearest(breaks: Sequence[Break]) -> list[Break]:
    """Short ones first, and one from every document before any has a second."""

    def length(one: Break) -> int:
        return one.anaphor.end - min(one.right, one.wrong or one.right).start

    by_document = groupby(sorted(breaks, key=lambda one: (one.number, length(one))), lambda one: one.number)
    ranked = [(rank, length(one), one) for _, own in by_document for rank, one in enumerate(own)]
    return [one for *_, one in sorted(ranked, key=lambda entry: entry[:2])]
