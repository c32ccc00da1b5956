"""Puts resolvers through a battery of tests."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from importlib.metadata import version
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from ..core.document import Clusters, Document, Span
from ..core.errors import AdvcorefError
from ..evaluation import Result
from ..evaluation.benchmark import PreparedBenchmark, Resolver, resolve
from ..evaluation.changes import judge_together
from ..evaluation.drops import PerturbedTest
from ..resolvers import open_resolver
from ..resolvers.memory import RememberingResolver
from ..scoring import alignment
from ..scoring.causes import Errors, count_errors
from ..scoring.clusters import drop_singletons
from ..scoring.effects import Estimate, estimate_score, estimate_scores, mean_of
from .battery import CLEAN, Battery
from .comparisons import OVERALL, ResolverEstimates, compare_resolvers, group_by_family, judge_resolver
from .failures import Trial
from .passages import Passage, clearest_example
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
        resolvers: by name.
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

    examiners = {}
    for name, resolver in resolvers.items():
        if not isinstance(resolver, RememberingResolver):
            resolver = RememberingResolver(open_resolver(resolver, name=name))
        examiners[name] = _Examiner(battery, name, resolver, on_result, advance)
        examiners[name].run(search)
    pairs = {}
    for a, b in combinations((examiner for examiner in examiners.values() if examiner.card.clean), 2):
        left_out = a.failed_on_clean | b.failed_on_clean  # both are measured on the same texts
        pairs[a.name, b.name] = a.estimates(left_out), b.estimates(left_out)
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
        left_out=battery.left_out,
        unsuited=battery.unsuited,
        rates=battery.rates,
        resolvers={name: examiner.card for name, examiner in examiners.items()},
        comparisons=compare_resolvers(pairs),
    )


class _Outcome(NamedTuple):
    """A resolver under one perturbation. The errors and the example are from the first seed."""

    by_seed: list[Trial]
    errors: Errors
    example: Passage | None


class _Examiner:
    """Runs one resolver's tests, and fills its `card`."""

    clean: Result

    def __init__(
        self,
        battery: Battery,
        name: str,
        remembering: RememberingResolver,
        on_result: Callable[[str, Result], object] | None,
        advance: Callable[[int], None],
    ):
        self.battery, self.name, self.on_result, self.advance = battery, name, on_result, advance
        self.remembering, self.resolver = remembering, remembering.resolver
        self.card = Card(
            note=self.resolver.note,
            clean=None,
            perturbations={},
            challenges={},
            examples=[],
            failures={},
            failed_documents={},
        )
        # These take no part in any change. An answer to a changed copy of one would look like a gain.
        self.failed_on_clean = frozenset[int]()
        self._outcomes: dict[str, _Outcome] = {}
        self._shown = set[tuple[int, Span]]()  # anaphors that have served as examples
        self._notice_kinds = set[str]()  # those already logged

    def run(self, search: SearchSettings | None) -> None:
        battery, card, texts = self.battery, self.card, self.battery.clean.texts
        self.resolver.expect(battery.request.corpus)
        with self._test(CLEAN):
            answers, self.clean = self._score(battery.clean)
        if card.failures:
            return
        self.failed_on_clean = frozenset(n for n, text in enumerate(texts) if self.resolver.has_failed(text))
        if self.failed_on_clean:
            card.paired_texts = len(texts) - len(self.failed_on_clean)
        card.clean, card.errors = self.clean.summary(), self._errors(texts, self.clean)
        score = estimate_score(self.clean.counts, self.clean.task.score)
        chains = sum(len(drop_singletons(clusters)) for clusters in answers)
        card.clean_score = CleanScore(value=score.score, interval=score.interval, chains=chains)
        for spec, copies in battery.perturbed.items():
            with self._test(spec):
                self._outcomes[spec] = self._perturb(copies, answers)
        if search:
            with self._test(SEARCH):
                card.search = find_worst_case(
                    self._resolve, self.resolver.has_failed, battery, self.clean, search
                )
        for name, benchmark in battery.challenges.items():
            self.resolver.expect(battery.challenge_corpora[name])
            with self._test(name):
                card.challenges[name] = self._challenge(benchmark)
        self._judge()

    def estimates(self, left_out: Set[int]) -> ResolverEstimates:
        """Its score on all the clean text, and its changes without the texts `left_out`."""
        families = {
            spec: self.battery.perturbations[spec].family
            for spec, copies in self.battery.perturbed.items()
            if any(copy.changed_texts for copy in copies)
        }
        changes = {
            spec: mean_of([trial.change(self.clean, left_out) for trial in outcome.by_seed])
            for spec, outcome in self._outcomes.items()
            if all(trial.can_be_measured(self.clean, left_out) for trial in outcome.by_seed)
        }
        counts, paired_counts = self.clean.counts, self.clean.counts.copy()
        if changes:  # or else its rows may not be texts
            paired_counts[sorted(left_out)] = 0
        whole, paired = (estimate_score(rows, self.clean.task.score) for rows in (counts, paired_counts))
        return ResolverEstimates(whole, changes, group_by_family(families), paired)

    def _perturb(self, copies: Sequence[PerturbedTest], clean_answers: Sequence[Clusters]) -> _Outcome:
        has_failed, texts = self.resolver.has_failed, copies[0].benchmark.texts
        answers, results = zip(*(self._score(copy.benchmark) for copy in copies), strict=True)
        trials = [Trial.of(copy, result, has_failed) for copy, result in zip(copies, results, strict=True)]
        if not all(trial.can_be_measured(self.clean, self.failed_on_clean) for trial in trials):
            raise AdvcorefError("Without the documents on which it failed, no change can be measured.")
        real = [None if has_failed(text) else answer for text, answer in zip(texts, answers[0], strict=True)]
        example = clearest_example(copies[0], clean_answers, real, self._shown)
        return _Outcome(trials, self._errors(texts, results[0]) or {}, example)

    def _challenge(self, benchmark: PreparedBenchmark) -> Challenge:
        _, result = self._score(benchmark)
        figures = list(estimate_scores(result.counts, result.task.headlines).items())
        if any(map(self.resolver.has_failed, benchmark.texts)):  # empty answers look unbiased and consistent
            figures = figures[:1]
        headlines = {label: Figure(value=figure.score, interval=figure.interval) for label, figure in figures}
        return Challenge(**result.summary(), headlines=headlines)

    def _judge(self) -> None:
        """Put the perturbations on the card. A star depends on them all, so this comes last."""
        card, clean, left_out, task = self.card, self.clean, self.failed_on_clean, self.clean.task
        changes, means = judge_resolver(self.estimates(left_out))
        card.mean, card.families = means.pop(OVERALL, None), means
        touched: dict[str, Estimate] = {}
        for spec, outcome in self._outcomes.items():
            if trials := [trial for trial in outcome.by_seed if trial.test.touched_share]:
                touched[spec] = mean_of([trial.change(clean, left_out, touched=True) for trial in trials])
        on_chains = judge_together(list(touched.values()))
        for spec, (trials, errors, _) in self._outcomes.items():
            score = fmean(float(task.score(trial.result.counts.sum(axis=0))) for trial in trials)
            card.perturbations[spec] = cost = PerturbationCost(
                **{task.main_figure: score, **dict(changes[spec])},
                changed_words=fmean(trial.test.extent["changed_words"] for trial in trials),
                changed_documents=fmean(trial.test.extent["changed_documents"] for trial in trials),
                family=self.battery.perturbations[spec].family,
                errors={cause: counts["total"] for cause, counts in errors.items()},
                by_seed=[trial.change(clean, left_out).change for trial in trials],
                touched=None,
            )
            if estimate := touched.get(spec):
                share = fmean(trial.test.touched_share for trial in trials)
                cost.touched = Touched.from_json(
                    {"conll_f1": estimate.score, **dict(on_chains[estimate]), "chains": share}
                )
        for spec in sorted(changes, key=lambda spec: changes[spec].change):
            if (passage := self._outcomes[spec].example) and len(card.examples) < EXAMPLES:
                card.examples.append(Example(test=spec, **passage._asdict()))

    def _resolve(self, texts: Sequence[Document]) -> Sequence[Clusters]:
        try:
            return resolve(self.remembering, texts)
        finally:
            self.advance(sum(len(text.words) for text in texts))

    def _score(self, benchmark: PreparedBenchmark) -> tuple[Sequence[Clusters], Result]:
        answers = self._resolve(benchmark.texts)
        result = benchmark.score(answers)
        if self.on_result and not result.settings and not any(map(self.resolver.has_failed, benchmark.texts)):
            self.on_result(self.name, result)
        return answers, result

    def _errors(self, texts: Sequence[Document], result: Result) -> Errors | None:
        if not result.task.has_chains:
            return None
        request, predicted = self.battery.request, [document.clusters for document in result.predictions]
        return count_errors(texts, predicted, request.corpus.language, singletons=request.singletons)

    @contextmanager
    def _test(self, test: str) -> Iterator[None]:
        """Notes the documents that fail in the block, or the error that ends it."""

        def name_once(notice: logging.LogRecord) -> bool:
            """The scorer's notices would otherwise come again in every test, and name no resolver."""
            message = notice.getMessage()
            kind = re.split(r"\d", message)[0]  # counts and positions differ from test to test
            is_new = kind not in self._notice_kinds
            self._notice_kinds.add(kind)
            notice.msg, notice.args = "%s, under %s. %s", (self.name, test, message)
            return is_new

        earlier = len(self.resolver.failures)
        alignment.log.addFilter(name_once)
        try:
            yield
        except AdvcorefError as error:
            self.card.failures[test] = str(error)
            log.warning("%s failed the test %s. %s", self.name, test, error)
        finally:
            alignment.log.removeFilter(name_once)
        if failures := self.resolver.failures[earlier:]:
            self.card.failed_documents[test] = len(failures)
            log.warning(
                "%s failed on %d document(s) under %s. %s", self.name, len(failures), test, failures[0]
            )
