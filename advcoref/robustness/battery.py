"""The tests of one scorecard. Each is prepared once, so that every resolver meets the same text."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..data.corpus import Corpus
from ..evaluation.benchmark import PreparedBenchmark, prepare
from ..evaluation.catalogue import challenge_names, check_challenges, open_test_data, task_for
from ..evaluation.drops import PerturbedTest, perturb_test
from ..evaluation.task import Request
from ..perturbations.contract import Perturbation
from ..perturbations.sets import PerturbationSet, parse_perturbation, perturbation_names
from ..scoring.corefud import Match
from .moves import Move, find_moves

log = logging.getLogger(__name__)

CLEAN = "clean"
QUICK_WORDS = 7_000  # of the data, and of each challenge set


@dataclass(frozen=True)
class Battery:
    request: Request
    seeds: range
    clean: PreparedBenchmark
    perturbations: Mapping[str, PerturbationSet]  # by spec, as typed
    perturbed: Mapping[str, Sequence[PerturbedTest]]  # a copy for each seed, or one if seeds do not matter
    rates: dict[str, dict[str, float]]  # for a perturbation tested at several rates, each test's rate
    challenges: Mapping[str, PreparedBenchmark]
    challenge_corpora: Mapping[str, Corpus]
    left_out: list[str]  # the tests that could not be had
    unsuited: dict[str, str]  # the perturbations that cannot be right in the language, and why

    def inputs(self) -> Iterator[tuple[str, Sequence[Document]]]:
        """Each test's name, and the documents that a resolver is given."""
        yield CLEAN, self.clean.texts
        for name, copies in self.perturbed.items():
            for seed, copy in zip(self.seeds, copies, strict=False):
                yield name if seed == self.seeds[0] else f"{name} (seed {seed})", copy.benchmark.texts
        yield from ((name, test.texts) for name, test in self.challenges.items())

    @cached_property
    def moves(self) -> list[list[Move]]:
        return find_moves(
            self.clean.texts, self.perturbations.values(), self.seeds[0], self.request.corpus.language
        )


def prepare_battery(
    corpus: Corpus,
    split: str = "test",
    *,
    perturbations: Sequence[str | Perturbation] | None = None,
    challenges: Sequence[str] | None = None,
    rates: Sequence[float] = (),
    seed: int = 0,
    seeds: int = 1,
    singletons: bool = True,
    match: Match | None = None,
    quick: bool = False,
    check_challenge: Callable[[Corpus], Corpus] = lambda corpus: corpus,
) -> Battery:
    """Read and change all the text of `split`, and of the challenge sets.

    The options are those of `advcoref.stress`. Under None, a test that cannot be had is left out with a
    notice. One that was asked for by name is an error.

    Args:
        check_challenge: returns a challenge set, or raises AdvcorefError if it may not be used.
    """
    check_challenges(challenges or ())
    request = Request(corpus, split, singletons, sample_words=QUICK_WORDS * quick, match=match)
    if match and "match" not in task_for(corpus, split).options:
        raise AdvcorefError(f"{corpus.name} has no clusters, so --match does not apply.")
    clean, seed_range = prepare(request), range(seed, seed + seeds)
    left_out, unsuited = list[str](), dict[str, str]()

    @contextmanager
    def leaving_out(name: object, is_asked_for: bool) -> Iterator[None]:
        try:
            yield
        except AdvcorefError as error:
            if is_asked_for:
                raise
            log.warning("%s is left out. %s", name, error)
            left_out.append(str(name))

    sets, swept = dict[str, PerturbationSet](), dict[str, dict[str, float]]()
    perturbed: dict[str, list[PerturbedTest]] = {}
    for spec in perturbation_names() if perturbations is None else perturbations:
        with leaving_out(spec, perturbations is not None):
            chosen = parse_perturbation(spec)
            if perturbations is None and (reasons := chosen.unsuited(corpus.language)):
                unsuited.update(reasons)
                continue
            steps, name = at_rates(spec, rates), spec if isinstance(spec, str) else chosen.name
            variants = {step.name: step for step in steps.values()} or {name: chosen}
            if not isinstance(spec, str) and any(
                sets.get(name, new) != new for name, new in variants.items()
            ):
                raise AdvcorefError(f"Two different perturbations are both called {name}.")
            perturbed |= {name: _repeated(request, clean, new, seed_range) for name, new in variants.items()}
            sets |= variants
            if steps:
                swept[chosen.name] = {step.name: rate for rate, step in steps.items()}

    benchmarks, corpora = dict[str, PreparedBenchmark](), dict[str, Corpus]()
    usual = [name for name in challenge_names() if corpus.language == "en" and name != corpus.name]
    for name in dict.fromkeys(usual if challenges is None else challenges):
        with leaving_out(name, challenges is not None):
            challenge = check_challenge(open_test_data(name))
            benchmarks[name] = prepare(Request(challenge, sample_words=request.sample_words))
            corpora[name] = challenge
    return Battery(
        request, seed_range, clean, sets, perturbed, swept, benchmarks, corpora, left_out, unsuited
    )


def at_rates(spec: str | Perturbation, rates: Sequence[float]) -> dict[float, PerturbationSet]:
    """The perturbation at each rate above 0, rising. Empty if it has no rate, or if the spec fixes it."""
    if not rates or parse_perturbation(spec, rate=0).spec == parse_perturbation(spec, rate=1).spec:
        return {}
    if not any(rates):
        raise AdvcorefError("Give --rate a rate above 0.")
    return {rate: parse_perturbation(spec, rate=rate) for rate in sorted(rates) if rate}


def _repeated(
    request: Request, clean: PreparedBenchmark, perturbation: PerturbationSet, seeds: range
) -> list[PerturbedTest]:
    """A perturbation that joins texts is not repeated, since its texts could not be paired across seeds."""
    first = perturb_test(request, clean, perturbation, seeds[0])
    if len(first.changed) < len(clean.texts):
        return [first]
    others = [perturb_test(request, clean, perturbation, seed) for seed in seeds[1:]]
    is_random = any(other.benchmark.key.data_hash != first.benchmark.key.data_hash for other in others)
    return [first, *others] if is_random else [first]
