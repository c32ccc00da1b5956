"""Puts resolvers through a battery of tests. The scorecard is plain JSON values, as `--json` prints it."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

from ..core.document import Clusters, Document, Span
from ..core.errors import AdvcorefError
from ..evaluation import Result
from ..evaluation.benchmark import PreparedBenchmark, Resolver, resolve
from ..evaluation.drops import PerturbedTest
from ..perturbations.contract import Changed
from ..scoring.causes import Errors, count_errors
from ..scoring.clusters import drop_singletons
from ..scoring.significance import LOWEST_SCORE, ROUNDS, bootstrap
from .battery import CLEAN, Battery
from .links import Break, find_breaks
from .passages import make_passage
from .worst_case import SearchSettings, find_worst_case

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
SEARCH = "search"
EXAMPLES = 6  # one each from the perturbations that cost most

Scorecard = dict[str, Any]


def make_scorecard(
    battery: Battery,
    resolvers: Mapping[str, Resolver],
    *,
    search: SearchSettings | None = None,
    on_result: Callable[[str, Result], object] | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Scorecard:
    """Test each resolver. One that fails a test is noted under `failures`, and the other tests go on.

    Args:
        on_result: is given a resolver's name with each of its results on unchanged data.
        on_progress: counts words.
    """
    if search and not battery.clean.test_set.task.has_chains:
        raise AdvcorefError(
            "A search needs documents with all their chains, and not pronouns with two names."
        )
    sizes = [sum(len(text.words) for text in texts) for _, texts in battery.inputs()]
    sizes += [search.budget * sizes[0] // len(battery.clean.texts)] if search else []
    cards, task = {}, battery.clean.test_set.task
    for place, (name, resolver) in enumerate(resolvers.items()):
        examiner = _Examiner(battery, name, resolver, on_result)
        for count, _ in enumerate(examiner.run(search), 1):
            if on_progress:
                on_progress(place * sum(sizes) + sum(sizes[:count]), len(resolvers) * sum(sizes))
        cards[name] = examiner.card
    return {
        "format_version": FORMAT_VERSION,
        "advcoref": version("advcoref"),
        **{name: getattr(battery.clean.key, name) for name in ("corpus", "split", "data_hash")},
        "task": task.kind,
        "size": len(battery.clean.texts),
        "seed": battery.seed,
        "sample_words": battery.request.sample_words,
        "left_out": list(battery.left_out),
        "resolvers": cards,
    }


def why_nothing_to_lose(card: Mapping[str, Any]) -> str | None:
    """Why a resolver's small losses would say nothing for it, if that is so. `card` has a clean score."""
    score = card["clean_score"]
    if score.get("chains") == 0:
        return "it links nothing on clean text, and so has nothing to lose"
    if score["value"] < LOWEST_SCORE:
        return f"it scores {score['value']:.2f} on clean text, and so has nothing to lose"
    return None


class _Examiner:
    """One resolver's tests."""

    def __init__(
        self,
        battery: Battery,
        name: str,
        resolver: Resolver,
        on_result: Callable[[str, Result], object] | None,
    ):
        self.battery, self.name, self.resolver, self.on_result = battery, name, resolver, on_result
        self.card: dict[str, Any] = {
            CLEAN: None,
            "perturbations": {},
            "challenges": {},
            "examples": [],
            "failures": {},
        }

    def run(self, search: SearchSettings | None) -> Iterator[None]:
        """Fills `card`, and yields after each test."""
        battery, card, examples, shown = self.battery, self.card, {}, set[tuple[int, Span]]()
        with self._noting_failure(CLEAN):
            before, clean = self._score(battery.clean)
            card[CLEAN], card["errors"] = clean.summary(), self._errors(battery.clean.texts, clean)
            value, interval = bootstrap(clean.counts, clean.task.figures, rounds=ROUNDS, seed=0)[
                clean.task.main_figure
            ]
            chains = sum(len(drop_singletons(clusters)) for clusters in before)
            card["clean_score"] = {"value": value, "interval": list(interval), "chains": chains}
        if card["failures"]:
            return
        yield
        for spec, test in battery.perturbed.items():
            with self._noting_failure(spec):
                after, result = self._score(test.benchmark)
                errors = self._errors(test.benchmark.texts, result)
                card["perturbations"][spec] = {
                    **test.cost(clean, result),
                    "changed_texts": test.changed_texts,
                    "family": battery.perturbations[spec].family,
                    "errors": {cause: own["total"] for cause, own in (errors or {}).items()},
                }
                if example := _clearest_example(test, before, after, shown):
                    examples[spec] = {"test": spec, **example}
            yield
        costliest = sorted(examples, key=lambda spec: card["perturbations"][spec]["change"])
        card["examples"] = [examples[spec] for spec in costliest[:EXAMPLES]]
        for name, benchmark in battery.challenges.items():
            with self._noting_failure(name):
                _, result = self._score(benchmark)
                figures = bootstrap(result.counts, result.task.headlines, rounds=ROUNDS, seed=0)
                headlines = {
                    label: {"value": value, "interval": list(own)} for label, (value, own) in figures.items()
                }
                card["challenges"][name] = {**result.summary(), "headlines": headlines}
            yield
        if search:
            with self._noting_failure(SEARCH):
                given = (battery.request, battery.clean, clean, battery.moves)
                card[SEARCH] = find_worst_case(partial(resolve, self.resolver), *given, search, battery.seed)
            yield

    def _score(self, benchmark: PreparedBenchmark) -> tuple[Sequence[Clusters], Result]:
        predicted = resolve(self.resolver, benchmark.texts)
        result = benchmark(lambda _: predicted)
        if self.on_result and not result.settings:
            self.on_result(self.name, result)
        return predicted, result

    def _errors(self, texts: Sequence[Document], result: Result) -> Errors | None:
        request = self.battery.request
        if not result.task.has_chains:
            return None
        predicted = [own.clusters for own in result.predictions]
        return count_errors(texts, predicted, request.corpus.language, singletons=request.singletons)

    @contextmanager
    def _noting_failure(self, test: str) -> Iterator[None]:
        try:
            yield
        except AdvcorefError as error:
            self.card["failures"][test] = str(error)
            log.warning("%s failed the test %s. %s", self.name, test, error)


def _clearest_example(
    test: PerturbedTest, before: Sequence[Clusters], after: Sequence[Clusters], shown: set[tuple[int, Span]]
) -> dict[str, Any] | None:
    """A short broken link, which joins `shown`. It is best if it is new, was edited, and went elsewhere."""
    originals = test.clean.texts

    def obscurity(entry: tuple[Break, Changed]) -> tuple[int, ...]:
        (number, anaphor, right, wrong), changed = entry
        is_untouched = all(
            originals[number].text(span) == changed.document.text(changed.move(number, span))
            for span in (anaphor, right)
        )
        went_elsewhere = wrong and wrong.start > changed.move(number, right).end
        return (number, anaphor) in shown, is_untouched, not went_elsewhere, entry[0].length

    breaks = (
        (found, changed)
        for changed, predicted in zip(test.changed, after, strict=True)
        for number in changed.word_maps
        for found in find_breaks(number, originals[number], before[number], changed, predicted)
    )
    if not (clearest := min(breaks, key=obscurity, default=None)):
        return None
    found, changed = clearest
    shown.add((found.number, found.anaphor))
    return make_passage(found, Changed.edited(found.number, originals[found.number]), changed)._asdict()
