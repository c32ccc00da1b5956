"""The tests of one scorecard. Each is prepared once, so that every resolver meets the same text."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..data.corpus import Corpus
from ..evaluation.benchmark import PreparedBenchmark, prepare
from ..evaluation.catalogue import challenge_names, check_challenges, open_test_data
from ..evaluation.drops import PerturbedTest, perturb_test
from ..evaluation.task import Request
from ..perturbations.sets import PerturbationSet, parse_perturbation, perturbation_names
from .moves import Move, find_moves

log = logging.getLogger(__name__)

CLEAN = "clean"
QUICK_WORDS = 7_000  # of the data, and of each challenge set

Test = TypeVar("Test")


@dataclass(frozen=True)
class Battery:
    request: Request
    seed: int
    clean: PreparedBenchmark
    perturbations: Mapping[str, PerturbationSet]  # by spec, as typed
    perturbed: Mapping[str, PerturbedTest]
    challenges: Mapping[str, PreparedBenchmark]
    left_out: Mapping[str, str]  # why, by name

    def inputs(self) -> Iterator[tuple[str, Sequence[Document]]]:
        """Each test's name, and the documents that a resolver is given."""
        yield CLEAN, self.clean.texts
        yield from ((name, test.benchmark.texts) for name, test in self.perturbed.items())
        yield from ((name, test.texts) for name, test in self.challenges.items())

    @cached_property
    def moves(self) -> list[list[Move]]:
        return find_moves(
            self.clean.texts, self.perturbations.values(), self.seed, self.request.corpus.language
        )


def prepare_battery(
    corpus: Corpus,
    split: str = "test",
    *,
    perturbations: Sequence[str] | None = None,
    challenges: Sequence[str] | None = None,
    seed: int = 0,
    singletons: bool = True,
    quick: bool = False,
) -> Battery:
    """Read and change all the text.

    Args:
        perturbations: specs. None is every installed one that suits the corpus's language.
        challenges: names of challenge sets. None is all of them, for English. Under None, a test that cannot
            be had is left out with a notice. One that was asked for by name is an error.
        quick: test on samples of about QUICK_WORDS words.
    """
    sets = {spec: parse_perturbation(spec) for spec in perturbations or ()}
    check_challenges(challenges or ())
    request = Request(corpus, split, singletons, sample_words=QUICK_WORDS * quick)
    clean, left_out = prepare(request), dict[str, str]()

    def gather(names: Sequence[str], make: Callable[[str], Test | None], asked: bool) -> dict[str, Test]:
        found = {}
        for name in dict.fromkeys(names):
            try:
                found[name] = make(name)
            except AdvcorefError as error:
                if asked:
                    raise
                log.warning("%s is left out. %s", name, error)
                left_out[name] = str(error)
        return {name: test for name, test in found.items() if test is not None}

    def perturb(spec: str) -> PerturbedTest | None:
        own = sets.setdefault(spec, parse_perturbation(spec))
        suits = all(member.language in (None, corpus.language) for _, member in own.members)
        return perturb_test(request, clean, own, seed) if suits or perturbations is not None else None

    def challenge(name: str) -> PreparedBenchmark:
        return prepare(Request(open_test_data(name), sample_words=request.sample_words))

    usual = [name for name in challenge_names() if corpus.language == "en" and name != corpus.name]
    perturbed = gather(
        perturbation_names() if perturbations is None else perturbations, perturb, perturbations is not None
    )
    tests = gather(usual if challenges is None else challenges, challenge, challenges is not None)
    return Battery(request, seed, clean, {spec: sets[spec] for spec in perturbed}, perturbed, tests, left_out)
