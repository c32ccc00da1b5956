"""The edits that a search chooses among, and sets of them that fit together."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..core.document import Document
from ..core.edits import Edit
from ..perturbations.contract import Changed, RatedPerturbation, grouped
from ..perturbations.sets import PerturbationSet


class Move(NamedTuple):
    """Edits that keep the labels true only together, such as every mention of one name."""

    source: str  # the perturbation's name
    edits: tuple[Edit, ...]

    @property
    def size(self) -> int:
        return sum(edit.size for edit in self.edits)

    @property
    def slots(self) -> set[int]:
        """The words and gaps that it edits: 2n is the gap before word n, and 2n + 1 the word."""
        return {at for start, stop, *_ in self.edits for at in range(2 * start + 1, 2 * stop) or [2 * start]}


def find_moves(
    documents: Sequence[Document], perturbations: Iterable[PerturbationSet], seed: int, language: str
) -> list[list[Move]]:
    """For each document, every edit that the perturbations could make, whatever their rates."""
    moves: list[list[Move]] = [[] for _ in documents]
    for name, member in dict.fromkeys(member for chosen in perturbations for member in chosen.members):
        whole = replace(member, rate=1.0) if isinstance(member, RatedPerturbation) else member
        for changed in PerturbationSet(((name, whole),)).apply(documents, seed, language):
            hashable = [edit._replace(new=tuple(edit.new)) for edit in changed.edits]  # `new` may be a list
            for number in changed.word_maps:
                moves[number] += [Move(name.rpartition(":")[2], edits) for edits in grouped(hashable)]
    return moves


def fitting(moves: Iterable[Move], size: int) -> list[Move]:
    """The first of `moves` that do not overlap, up to `size` words in all."""
    chosen: list[Move] = []
    taken: set[int] = set()
    for move in moves:
        if move.size <= size and taken.isdisjoint(slots := move.slots):
            chosen.append(move)
            taken |= slots
            if not (size := size - move.size):
                break
    return chosen


def make_moves(number: int, document: Document, moves: Iterable[Move]) -> Changed:
    return Changed.edited(number, document, (edit for move in moves for edit in move.edits))
