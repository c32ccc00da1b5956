"""Puts resolvers through a battery of tests."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from ..core.document import Clusters, Document, Span
from ..core.errors import AdvcorefError
from ..evaluation import Result
from ..evaluation.benchmark import PreparedBenchmark, Resolver, resolve
from ..evaluation.changes import Change, judge_together
from ..evaluation.drops import PerturbedTest
from ..scoring.causes import Errors, count_errors
from ..scoring.clusters import drop_singletons
from ..scoring.effects import Estimate, estimate_score, estimate_scores, mean_of
from .battery import CLEAN, Battery
from .comparisons import OVERALL, ResolverEstimates, compare_resolvers, group_by_family, judge_resolver
from .examples import clearest_example
from .notices import scoring_notices
from .passages import Passage
from .results import Card, Challenge, CleanScore, Example, Figure, PerturbationCost, Scorecard, Touched
from .worst_case import SearchSettings, find_worst_case

log = logging.getLogger(__name__)

SEARCH = "search"
EXAMPLES = 6  # one each from the perturbations that cost most


def make_scorecard(
    battery: Battery,
    resolvers: Mapping[str, Resolver],
    *,
    search: SearchSettings | None = None,
    on_result: Callable[[str, Result], object] | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Scorecard:
    """Test each resolver, and compare each pair. A test that fails is noted, and the others go on.

    Args:
        battery: the tests, from `prepare_battery`.
        resolvers: by name. The `failures` and `note` of those from `open_resolver` go on the card.
        search: also look for the edits that hurt most.
        on_result: is given a resolver's name with each sound result on unchanged data.
        on_progress: is given the words done, and the words in all.
    """
    clean = battery.clean
    if search and not clean.test_set.task.has_chains:
        raise AdvcorefError(
            "A search needs documents with all their chains, and not pronouns with two names."
        )
    sizes = [sum(len(text.words) for text in texts) for _, texts in battery.inputs()]
    total = len(resolvers) * (sum(sizes) + (search.budget * sizes[0] // len(clean.texts) if search else 0))
    done = 0

    def advance(words: int) -> None:
        nonlocal done
        done += words
        if on_progress:
            on_progress(min(done, total), total)

    cards, evidence = {}, {}
    for name, resolver in resolvers.items():
        examiner = _Examiner(battery, name, resolver, on_result, advance)
        if measured := examiner.run(search):
            evidence[name] = measured
        cards[name] = examiner.card
    return Scorecard(
        format_version=Scorecard.FORMAT_VERSION,
        kind=Scorecard.KIND,
        advcoref=version("advcoref"),
        corpus=clean.corpus,
        split=clean.split,
        data_hash=clean.key.data_hash,
        task=clean.key.kind,
        size=len(clean.texts),
        seed=battery.seeds[0],
        seeds=len(battery.seeds),
        sample_words=battery.request.sample_words,
        left_out=list(battery.left_out),
        unsuited=dict(battery.unsuited),
        rates=dict(battery.rates),
        resolvers=cards,
        comparisons=compare_resolvers(
            {(a, b): (evidence[a], evidence[b]) for a, b in combinations(evidence, 2)}
        ),
    )


class _Outcome(NamedTuple):
    """A resolver under one perturbation. The errors and the example are from the first seed."""

    by_seed: list[Estimate]
    touched: Estimate | None
    errors: Errors
    example: Passage | None


class _Examiner:
    """Runs one resolver's tests, and fills its `card`."""

    def __init__(
        self,
        battery: Battery,
        name: str,
        resolver: Resolver,
        on_result: Callable[[str, Result], object] | None,
        advance: Callable[[int], None],
    ):
        self.battery, self.name, self.resolver = battery, name, resolver
        self.on_result, self.advance = on_result, advance
        self.card = Card(
            note=getattr(resolver, "note", None),
            clean=None,
            perturbations={},
            challenges={},
            examples=[],
            failures={},
            failed_documents={},
        )
        self._shown = set[tuple[int, Span]]()  # anaphors that have served as examples
        self._notice_kinds = set[str]()  # those already given

    def run(self, search: SearchSettings | None) -> ResolverEstimates | None:
        """Returns what comparing it with other resolvers takes, or None if it failed on the clean text."""
        battery, card, outcomes = self.battery, self.card, {}
        with self._test(CLEAN):
            answers, clean = self._score(battery.clean)
        if card.failures:
            return None
        card.clean, card.errors = clean.summary(), self._errors(battery.clean.texts, clean)
        score = estimate_score(clean.counts, clean.task.score)
        chains = sum(len(drop_singletons(clusters)) for clusters in answers)
        card.clean_score = CleanScore(value=score.score, interval=score.interval, chains=chains)
        for spec, copies in battery.perturbed.items():
            with self._test(spec):
                outcomes[spec] = self._perturb(copies, answers, clean)
        for name, benchmark in battery.challenges.items():
            with self._test(name):
                _, result = self._score(benchmark)
                figures = estimate_scores(result.counts, result.task.headlines)
                headlines = {
                    label: Figure(value=figure.score, interval=figure.interval)
                    for label, figure in figures.items()
                }
                card.challenges[name] = Challenge(**result.summary(), headlines=headlines)
        if search:
            with self._test(SEARCH):
                card.search = find_worst_case(self._resolve, battery, clean, search)
        return self._judge(clean, outcomes)

    def _perturb(
        self, copies: Sequence[PerturbedTest], answers: Sequence[Clusters], clean: Result
    ) -> _Outcome:
        scored = [self._score(copy.benchmark) for copy in copies]
        pairs = [(copy, result) for copy, (_, result) in zip(copies, scored, strict=True)]
        touched = [copy.touched_change(clean, result) for copy, result in pairs if copy.touched_share]
        changed_answers, first = scored[0]
        return _Outcome(
            [copy.change(clean, result) for copy, result in pairs],
            mean_of(touched) if touched else None,
            self._errors(copies[0].benchmark.texts, first) or {},
            clearest_example(copies[0], answers, changed_answers, self._shown),
        )

    def _judge(self, clean: Result, outcomes: Mapping[str, _Outcome]) -> ResolverEstimates:
        """Put the perturbations on the card. A star depends on them all, so this comes last."""
        battery, card = self.battery, self.card
        families = {
            spec: battery.perturbations[spec].family
            for spec, copies in battery.perturbed.items()
            if any(copy.changed_texts for copy in copies)
        }
        estimates = {spec: mean_of(outcome.by_seed) for spec, outcome in outcomes.items()}
        evidence = ResolverEstimates(
            estimate_score(clean.counts, clean.task.score), estimates, group_by_family(families)
        )
        changes, means = judge_resolver(evidence)
        card.mean, card.families = means.pop(OVERALL, None), means
        on_chains = judge_together([outcome.touched for outcome in outcomes.values() if outcome.touched])
        for spec, outcome in outcomes.items():
            copies, touched = battery.perturbed[spec], outcome.touched
            card.perturbations[spec] = PerturbationCost(
                **{clean.task.main_figure: estimates[spec].score, **dict(changes[spec])},
                changed_words=fmean(copy.extent["changed_words"] for copy in copies),
                changed_documents=fmean(copy.extent["changed_documents"] for copy in copies),
                family=battery.perturbations[spec].family,
                errors={cause: counts["total"] for cause, counts in outcome.errors.items()},
                by_seed=[estimate.change for estimate in outcome.by_seed],
                touched=_touched(touched, on_chains[touched], copies) if touched else None,
            )
        for spec in sorted(outcomes, key=lambda spec: estimates[spec].change):
            if (passage := outcomes[spec].example) and len(card.examples) < EXAMPLES:
                card.examples.append(Example(test=spec, **passage._asdict()))
        return evidence

    def _resolve(self, texts: Sequence[Document]) -> Sequence[Clusters]:
        try:
            return resolve(self.resolver, texts)
        except AdvcorefError:
            raise
        except (Exception, SystemExit) as error:  # it must not end the other resolvers' tests
            raise AdvcorefError(f"The resolver raised {type(error).__name__}: {error}") from error
        finally:
            self.advance(sum(len(text.words) for text in texts))

    def _score(self, benchmark: PreparedBenchmark) -> tuple[Sequence[Clusters], Result]:
        earlier = len(self._failed)
        answers = self._resolve(benchmark.texts)
        result = benchmark.score(answers)
        if self.on_result and not result.settings and len(self._failed) == earlier:
            self.on_result(self.name, result)
        return answers, result

    def _errors(self, texts: Sequence[Document], result: Result) -> Errors | None:
        if not result.task.has_chains:
            return None
        request, predicted = self.battery.request, [document.clusters for document in result.predictions]
        return count_errors(texts, predicted, request.corpus.language, singletons=request.singletons)

    @property
    def _failed(self) -> Sequence[object]:
        return getattr(self.resolver, "failures", ())

    @contextmanager
    def _test(self, test: str) -> Iterator[None]:
        """Notes the documents that fail in the block, or the error that ends it."""
        earlier = len(self._failed)
        try:
            with scoring_notices(f"{self.name}, under {test}", self._notice_kinds):
                yield
        except AdvcorefError as error:
            self.card.failures[test] = str(error)
            log.warning("%s failed the test %s. %s", self.name, test, error)
        if count := len(self._failed) - earlier:
            self.card.failed_documents[test] = count
            log.warning(
                "%s failed on %d document(s) under %s. %s", self.name, count, test, self._failed[earlier]
            )


def _touched(estimate: Estimate, change: Change, copies: Sequence[PerturbedTest]) -> Touched:
    share = fmean(copy.touched_share for copy in copies)
    return Touched.from_json({"conll_f1": estimate.score, **dict(change), "chains": share})
