"""Looks for the few edits that hurt a resolver most, seeing only its answers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from ..core.document import Clusters, Document, Span
from ..evaluation.benchmark import Resolver
from ..perturbations.contract import Changed
from ..scoring.clusters import conll_f1, count_clusters
from .links import Break, find_breaks, right_links
from .moves import Move, fitting, make_moves

ELSEWHERE = 0.001  # the promise of a word that is in no mention of a right link; one that is has up to 1


class Trial(NamedTuple):
    moves: Sequence[Move]
    changed: Changed
    predicted: Clusters
    f1: float
    breaks: Sequence[Break]


class Target:
    """One document under attack, and the worst `size` words of edits that have been found for it."""

    def __init__(
        self,
        number: int,
        document: Document,
        clean: Clusters,
        moves: Sequence[Move],
        size: int,
        singletons: bool,
    ):
        self.number, self.document, self.clean, self.size, self.singletons = (
            number,
            document,
            clean,
            size,
            singletons,
        )
        self.moves = [move for move in moves if move.size <= size]
        # Each link of a short chain is more of the score, and a short mention is easier to spoil.
        links = right_links(document.clusters, clean)
        worth: dict[int, float] = {}
        linked = {*links, *links.values()}
        for chain in document.clusters:
            for start, end in linked.intersection(chain):
                for at in range(2 * start + 1, 2 * end + 2):
                    worth[at] = max(worth.get(at, 0), 2 / len(chain) / (end - start + 1) ** 0.5)
        self._promise = [sum(worth.get(at, ELSEWHERE) for at in own.places) / own.size for own in self.moves]
        self._failures = Counter[Move]()
        self.worst: Trial | None = None

    def random_moves(self, random: Random, size: int) -> list[Move]:
        return fitting(random.sample(self.moves, len(self.moves)), size)

    def propose(self, odds: "Odds", random: Random) -> list[Move]:
        """The worst trial's moves that touch a broken link, and new ones that promise most."""
        kept = self.guilty(self.worst) if self.worst else []
        if kept and sum(move.size for move in kept) > 0.8 * self.size:  # leave room to do better
            kept = random.sample(kept, len(kept) * 4 // 5)
        weights = (
            promise * odds.of(move) ** 2 / 4 ** self._failures[move]
            for move, promise in zip(self.moves, self._promise, strict=True)
        )
        # Sorting by an exponential draw over the weight samples without replacement.
        keys = [random.expovariate(1) / max(weight, 1e-300) for weight in weights]
        return fitting(
            [*kept, *(self.moves[n] for n in sorted(range(len(keys)), key=keys.__getitem__))], self.size
        )

    def judge(self, moves: Sequence[Move], changed: Changed, predicted: Clusters) -> Trial:
        counts = count_clusters([changed.document.clusters], [predicted], singletons=self.singletons)
        breaks = list(find_breaks(self.number, self.document, self.clean, changed, predicted))
        return Trial(moves, changed, predicted, float(conll_f1(counts[0])), breaks)

    def learn(self, trial: Trial, odds: "Odds") -> None:
        guilty, known = self.guilty(trial), self.worst.moves if self.worst else ()
        for move in (move for move in trial.moves if move not in known):
            odds.count(move, move in guilty)
            self._failures[move] += move not in guilty
        if not self.worst or trial.f1 <= self.worst.f1:
            self.worst = trial

    @staticmethod
    def guilty(trial: Trial) -> list[Move]:
        places = _places(span for own in trial.breaks for span in (own.anaphor, own.right))
        return [move for move in trial.moves if not places.isdisjoint(move.places)]


class Odds:
    """How often each perturbation's moves have broken a link, in all documents so far."""

    def __init__(self) -> None:
        self._tried, self._broke = Counter[str](), Counter[str]()

    def count(self, move: Move, broke: bool) -> None:
        self._tried[move.source] += 1
        self._broke[move.source] += broke

    def of(self, move: Move) -> float:
        return (self._broke[move.source] + 1) / (self._tried[move.source] + 2)


def try_moves(resolver: Resolver, targets: Sequence[Target], moves: Sequence[Sequence[Move]]) -> list[Trial]:
    """One call of the resolver, with one changed copy of each target."""
    changed = [
        make_moves(own.number, own.document, chosen) for own, chosen in zip(targets, moves, strict=True)
    ]
    predicted = resolver([own.document for own in changed])
    return list(map(Target.judge, targets, moves, changed, predicted))


def search(resolver: Resolver, targets: Sequence[Target], rounds: int, random: Random) -> list[Trial]:
    """Each target's worst trial, after `rounds` trials of each."""
    odds = Odds()
    for _ in range(rounds):
        trials = try_moves(resolver, targets, [target.propose(odds, random) for target in targets])
        for target, trial in zip(targets, trials, strict=True):
            target.learn(trial, odds)
    return [target.worst for target in targets if target.worst]


def _places(spans: Iterable[Span]) -> set[int]:
    return {at for start, end in spans for at in range(2 * start + 1, 2 * end + 2)}
