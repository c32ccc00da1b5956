"""Spends a budget of resolver calls: on the search, on random edits to compare it with, and on shrinking."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from random import Random
from typing import Any

from ..core.document import Clusters, Document
from ..core.errors import AdvcorefError
from ..evaluation import Result
from ..evaluation.benchmark import PreparedBenchmark, Resolver
from ..evaluation.drops import PerturbedTest
from ..evaluation.task import Request
from ..scoring.significance import ROUNDS, paired_test
from .moves import Move
from .passages import make_passage
from .search import Target, Trial, search, try_moves
from .shrinking import Asking, Shrinker

FEWEST_CALLS = 10
SHRINKING_SHARE = 0.3  # of the budget
CALLS_PER_DOCUMENT = 8  # at least. A smaller budget searches fewer documents
CALLS_PER_EXAMPLE = 6  # what shrinking usually takes
FEWEST_WORDS = 2
EXAMPLE_CONTEXT = 30


@dataclass(frozen=True)
class SearchSettings:
    budget: int = 400  # documents that the resolver may be given
    share: float = 0.02  # of each document's words may be edited

    def __post_init__(self) -> None:
        if self.budget < FEWEST_CALLS:
            raise AdvcorefError(
                f"A search needs a budget of at least {FEWEST_CALLS} calls, not {self.budget}."
            )
        if not 0 < self.share <= 1:
            raise AdvcorefError(
                f"The share of words to edit must be above 0 and at most 1, not {self.share}."
            )


class _Counted:
    def __init__(self, resolver: Resolver):
        self._resolver, self.calls = resolver, 0

    def __call__(self, documents: Sequence[Document]) -> Sequence[Clusters]:
        self.calls += len(documents)
        return self._resolver(documents)


def find_worst_case(
    resolver: Resolver,
    request: Request,
    clean: PreparedBenchmark,
    result: Result,
    moves: Sequence[Sequence[Move]],
    settings: SearchSettings,
    seed: int,
) -> dict[str, Any]:
    """The scorecard's `search`. `result` is the resolver's on `clean`, and `moves` are by document."""
    random, counted = Random(seed), _Counted(resolver)
    allowed = settings.budget - int(SHRINKING_SHARE * settings.budget)
    targets: list[Target] = []
    for number in random.sample(range(len(moves)), len(moves)):
        document, singletons = clean.texts[number], request.singletons and request.corpus.singletons
        size = max(round(settings.share * len(document.words)), FEWEST_WORDS)
        target = Target(
            number, document, result.predictions[number].clusters, moves[number], size, singletons
        )
        targets += [target] * bool(target.moves)
        if len(targets) == max(allowed // CALLS_PER_DOCUMENT, 1):
            break
    if not targets:
        raise AdvcorefError("These perturbations have no edits to search among. Add one that changes words.")

    worst = search(counted, targets, allowed // len(targets) - 1, random)
    sizes = (sum(move.size for move in trial.moves) for trial in worst)
    control = try_moves(
        counted, targets, [own.random_moves(random, n) for own, n in zip(targets, sizes, strict=True)]
    )

    def measure(trials: Sequence[Trial]) -> tuple[Result, dict[str, Any]]:
        test = PerturbedTest(request, clean, [trial.changed for trial in trials], {})
        scored = test.benchmark(lambda _: [trial.predicted for trial in trials])
        return scored, test.cost(result, scored)

    (searched, cost), (by_chance, chance_cost) = measure(worst), measure(control)
    task = result.task
    gain = paired_test(by_chance.counts, searched.counts, task.figures, rounds=ROUNDS, seed=0)[
        task.main_figure
    ]
    examples = _shrink(counted, targets, worst, settings.budget)
    return {
        **cost,
        "random": chance_cost,
        "against_random": {"change": gain.difference, "interval": list(gain.interval)},
        "documents": len(targets),
        "broken_links": sum(len(trial.breaks) for trial in worst),
        "budget": settings.budget,
        "calls": counted.calls,
        "examples": sorted(
            map(_describe, examples), key=lambda own: (not own["minimal"], own["edits"], own["words"])
        ),
    }


def _shrink(
    resolver: _Counted, targets: Sequence[Target], worst: Sequence[Trial], budget: int
) -> list[Shrinker]:
    """Each document's shortest failure, then each one's next, for as long as the budget lasts."""
    started: list[Shrinker] = []
    for rank in zip_longest(*(sorted(trial.breaks, key=lambda found: found.length) for trial in worst)):
        waiting = [own for own in zip(targets, worst, rank, strict=True) if own[2]]
        while waiting and (count := -(-(budget - resolver.calls) // CALLS_PER_EXAMPLE)):
            wave = [
                Shrinker(own.document, trial.moves, trial.changed, found)
                for own, trial, found in waiting[:count]
            ]
            _answer([shrinker.run() for shrinker in wave], resolver, budget)
            started, waiting = [*started, *wave], waiting[count:]
    return started


def _answer(askers: Sequence[Asking[None]], resolver: _Counted, budget: int) -> None:
    """Their questions go to the resolver together, since starting it may be slow."""
    answers: Sequence[Any] = [None] * len(askers)
    while True:
        asked = []
        for asker, answer in zip(askers, answers, strict=True):
            with suppress(StopIteration):
                asked.append((asker, asker.send(answer)))
        if not (asked := asked[: budget - resolver.calls]):
            return
        askers, answers = [asker for asker, _ in asked], resolver([document for _, document in asked])


def _describe(shrinker: Shrinker) -> dict[str, Any]:
    sentences, moves, before, after, found = shrinker.example
    return {
        "test": "+".join(dict.fromkeys(move.source for move in moves)),
        "edits": sum(len(move.edits) for move in moves),
        "sentences": len(sentences),
        "words": len(before.document.words),
        "minimal": shrinker.is_minimal,
        **make_passage(found, before, after, EXAMPLE_CONTEXT)._asdict(),
    }
