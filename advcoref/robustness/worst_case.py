"""Spends a budget of resolver calls: on the search, on random edits to compare it with, and on shrinking."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from random import Random
from typing import Any

from ..core.document import Clusters, Document
from ..core.errors import AdvcorefError
from ..evaluation import Result
from ..evaluation.benchmark import Resolver
from ..evaluation.changes import judge_together
from ..evaluation.drops import PerturbedTest
from ..scoring.effects import Estimate
from .battery import Battery
from .failures import Trial
from .passages import make_passage
from .results import Cost, Example, Search
from .search import Attempt, Target, search, try_moves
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
    has_failed: Callable[[Document], bool],
    battery: Battery,
    result: Result,
    settings: SearchSettings,
) -> Search:
    """`result` is the resolver's on the battery's clean text. A text that it failed on is not searched."""
    request, clean, moves = battery.request, battery.clean, battery.moves
    random, counted = Random(battery.seeds[0]), _Counted(resolver)
    allowed = settings.budget - int(SHRINKING_SHARE * settings.budget)
    singletons, targets = request.singletons and request.corpus.singletons, list[Target]()
    for number in random.sample(range(len(moves)), len(moves)):
        document, answer = clean.texts[number], result.predictions[number].clusters
        size = max(round(settings.share * len(document.words)), FEWEST_WORDS)
        target = Target(number, document, answer, moves[number], size, singletons)
        if target.moves and not has_failed(document):
            targets.append(target)
        if len(targets) == max(allowed // CALLS_PER_DOCUMENT, 1):
            break
    if not targets:
        raise AdvcorefError("These perturbations have no edits to search among. Add one that changes words.")

    worst = search(counted, targets, allowed // len(targets) - 1, random)
    sizes = (sum(move.size for move in attempt.moves) for attempt in worst)
    drawn = [target.random_moves(random, size) for target, size in zip(targets, sizes, strict=True)]

    def measure(attempts: Sequence[Attempt]) -> tuple[Estimate, dict[str, Any]]:
        test = PerturbedTest(request, clean, [attempt.changed for attempt in attempts], {})
        scored = test.benchmark.score([attempt.predicted for attempt in attempts])
        estimate = Trial.of(test, scored, has_failed).change(result, set())
        return estimate, {result.task.main_figure: estimate.score, **test.extent}

    (searched, cost), (by_chance, chance_cost) = measure(worst), measure(try_moves(counted, targets, drawn))
    judged = judge_together([searched, by_chance, gain := searched - by_chance])
    examples = map(_describe, _shrink(counted, targets, worst, settings.budget))
    return Search(
        **cost | dict(judged[searched]),
        random=Cost(**chance_cost | dict(judged[by_chance])),
        against_random=judged[gain],
        documents=len(targets),
        broken_links=sum(len(attempt.breaks) for attempt in worst),
        budget=settings.budget,
        calls=counted.calls,
        examples=sorted(examples, key=lambda example: (not example.minimal, example.edits, example.words)),
    )


def _shrink(
    resolver: _Counted, targets: Sequence[Target], worst: Sequence[Attempt], budget: int
) -> list[Shrinker]:
    """Shrink each document's shortest failure, then its next shortest, until the budget is spent."""
    started: list[Shrinker] = []
    for rank in zip_longest(*(sorted(attempt.breaks, key=lambda broken: broken.length) for attempt in worst)):
        waiting = [failure for failure in zip(targets, worst, rank, strict=True) if failure[2]]
        while waiting and (count := -(-(budget - resolver.calls) // CALLS_PER_EXAMPLE)):
            wave = [
                Shrinker(target.document, attempt.moves, attempt.changed, broken)
                for target, attempt, broken in waiting[:count]
            ]
            _answer([shrinker.run() for shrinker in wave], resolver, budget)
            started, waiting = [*started, *wave], waiting[count:]
    return started


def _answer(askers: Sequence[Asking[None]], resolver: _Counted, budget: int) -> None:
    """Run the shrinkers side by side, so that their texts reach the resolver in batches."""
    answers: Sequence[Any] = [None] * len(askers)
    while True:
        asked = []
        for asker, answer in zip(askers, answers, strict=True):
            with suppress(StopIteration):
                asked.append((asker, asker.send(answer)))
        if not (asked := asked[: budget - resolver.calls]):
            return
        askers, answers = [asker for asker, _ in asked], resolver([document for _, document in asked])


def _describe(shrinker: Shrinker) -> Example:
    sentences, moves, before, after, broken = shrinker.example
    return Example(
        test="+".join(dict.fromkeys(move.source for move in moves)),
        edits=sum(len(move.edits) for move in moves),
        sentences=len(sentences),
        words=len(before.document.words),
        minimal=shrinker.is_minimal,
        **make_passage(broken, before, after, EXAMPLE_CONTEXT)._asdict(),
    )
