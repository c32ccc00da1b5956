"""Looks for the few edits that hurt a resolver most, seeing only its answers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from ..core.document import Clusters, Document, Span
from ..evaluation.benchmark import Resolver
from ..perturbations.contract import Changed
from ..scoring.clusters import conll_f1, count_clusters
from .links import Break, find_breaks, right_links
from .moves import Move, fitting, make_moves

ELSEWHERE = 0.001  # weight of a word outside every correctly linked mention. One inside weighs up to 1


class Attempt(NamedTuple):
    """A set of moves that was tried on a document, and what the resolver made of it."""

    moves: Sequence[Move]
    changed: Changed
    predicted: Clusters
    f1: float
    breaks: Sequence[Break]


@dataclass
class Target:
    """One document under attack. `worst` is the most harmful attempt so far."""

    number: int
    document: Document
    clean: Clusters  # the resolver's answer before any edit
    moves: Sequence[Move]
    size: int  # how many words may be edited
    singletons: bool

    def __post_init__(self) -> None:
        self.moves = [move for move in self.moves if move.size <= self.size]
        # A link in a short chain counts for more of the score, and a short mention is easier to spoil.
        links = right_links(self.document.clusters, self.clean)
        worth: dict[int, float] = {}
        linked = {*links, *links.values()}
        for chain in self.document.clusters:
            for start, end in linked.intersection(chain):
                for at in range(2 * start + 1, 2 * end + 2):
                    worth[at] = max(worth.get(at, 0), 2 / len(chain) / (end - start + 1) ** 0.5)
        self._weights = [
            sum(worth.get(at, ELSEWHERE) for at in move.slots) / move.size for move in self.moves
        ]
        self._failures = Counter[Move]()
        self.worst: Attempt | None = None

    def random_moves(self, random: Random, size: int) -> list[Move]:
        return fitting(random.sample(self.moves, len(self.moves)), size)

    def propose(self, odds: "Odds", random: Random) -> list[Move]:
        """The worst attempt's moves that touch a broken link, and new ones drawn by weight."""
        kept = self.guilty(self.worst) if self.worst else []
        if kept and sum(move.size for move in kept) > 0.8 * self.size:  # leave room to do better
            kept = random.sample(kept, len(kept) * 4 // 5)
        weights = (
            weight * odds.of(move) ** 2 / 4 ** self._failures[move]
            for move, weight in zip(self.moves, self._weights, strict=True)
        )
        # Sorting by an exponential draw over the weight samples without replacement.
        keys = [random.expovariate(1) / max(weight, 1e-300) for weight in weights]
        return fitting(
            [*kept, *(self.moves[n] for n in sorted(range(len(keys)), key=keys.__getitem__))], self.size
        )

    def judge(self, moves: Sequence[Move], changed: Changed, predicted: Clusters) -> Attempt:
        counts = count_clusters([changed.document.clusters], [predicted], singletons=self.singletons)
        breaks = list(find_breaks(self.number, self.document, self.clean, changed, predicted))
        return Attempt(moves, changed, predicted, float(conll_f1(counts[0])), breaks)

    def learn(self, attempt: Attempt, odds: "Odds") -> None:
        guilty, known = self.guilty(attempt), self.worst.moves if self.worst else ()
        for move in (move for move in attempt.moves if move not in known):
            odds.count(move, move in guilty)
            self._failures[move] += move not in guilty
        if not self.worst or attempt.f1 <= self.worst.f1:
            self.worst = attempt

    @staticmethod
    def guilty(attempt: Attempt) -> list[Move]:
        slots = _slots(span for link in attempt.breaks for span in (link.anaphor, link.right))
        return [move for move in attempt.moves if not slots.isdisjoint(move.slots)]


class Odds:
    """How often each perturbation's moves have broken a link, in all documents so far."""

    def __init__(self) -> None:
        self._tried, self._broke = Counter[str](), Counter[str]()

    def count(self, move: Move, broke: bool) -> None:
        self._tried[move.source] += 1
        self._broke[move.source] += broke

    def of(self, move: Move) -> float:
        return (self._broke[move.source] + 1) / (self._tried[move.source] + 2)


def try_moves(
    resolver: Resolver, targets: Sequence[Target], moves: Sequence[Sequence[Move]]
) -> list[Attempt]:
    """One call of the resolver, with one changed copy of each target."""
    changed = [
        make_moves(target.number, target.document, chosen)
        for target, chosen in zip(targets, moves, strict=True)
    ]
    predicted = resolver([text.document for text in changed])
    return list(map(Target.judge, targets, moves, changed, predicted))


def search(resolver: Resolver, targets: Sequence[Target], rounds: int, random: Random) -> list[Attempt]:
    """Each target's worst attempt, after `rounds` attempts of each."""
    odds = Odds()
    for _ in range(rounds):
        attempts = try_moves(resolver, targets, [target.propose(odds, random) for target in targets])
        for target, attempt in zip(targets, attempts, strict=True):
            target.learn(attempt, odds)
    return [target.worst for target in targets if target.worst]


def _slots(spans: Iterable[Span]) -> set[int]:
    return {at for start, end in spans for at in range(2 * start + 1, 2 * end + 2)}
