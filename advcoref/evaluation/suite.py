"""The test sets of an ablation. Each is prepared once, so that every arm meets the same names."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from ..data.corpus import Corpus
from ..errors import AdvcorefError
from ..perturbed import parse_perturbation
from ..runs import Run
from .benchmark import PreparedBenchmark, Resolver, prepare_corpus
from .catalogue import TASKS, check_challenges, open_test_data
from .no_leakage import NoLeakage, prepare_no_leakage
from .perturbed import perturb_test
from .result import Result
from .store import find_result, read_results, store_result
from .task import Request, SuiteEntry

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Suite:
    benchmarks: Mapping[SuiteEntry, PreparedBenchmark | NoLeakage]
    left_out: Sequence[str]  # titles

    def missing(self, run: Run) -> list[SuiteEntry]:
        stored = read_results(run)
        return [entry for entry, own in self.benchmarks.items() if not find_result(stored, own.key)]

    def score(self, run: Run, load: Callable[[], Resolver]) -> dict[str, Result]:
        """The run's results, by their entries' keys. Those that it lacks are measured, and stored in it."""
        stored, found = read_results(run), {}
        resolver = cache(lambda: cache(load()))  # a renamed test set scores its original again
        for entry, benchmark in self.benchmarks.items():
            if (result := find_result(stored, benchmark.key)) is None:
                with _without_narration():
                    store_result(run, result := benchmark(lambda documents: resolver()(tuple(documents))))
            found[entry.key] = result
        return found


def prepare_suite(
    corpus: Corpus, renamings: int, perturbations: Sequence[str] = (), challenges: Sequence[str] = ()
) -> Suite:
    """A usual test set that cannot be had is left out, with a notice. Any other is an error.

    Args:
        perturbations: specs, each of which adds the corpus's test set under it.
        challenges: the names of challenge sets to add.
    """
    check_challenges(challenges)
    own, *others = (entry for task in TASKS for entry in task.suite(corpus))
    benchmarks: dict[SuiteEntry, PreparedBenchmark | NoLeakage] = {own: prepare_corpus(corpus)}
    left_out: dict[str | None, str] = {}
    for entry in (entry for entry in others if entry.corpus not in left_out):
        try:
            if corpus.language != "en":
                raise AdvcorefError(f"It is for English, and {corpus.name} is not.")
            log.info("Preparing %s.", entry.title)
            data = open_test_data(entry.corpus) if entry.corpus else corpus
            benchmarks[entry] = (
                prepare_no_leakage(data, "test", corpus.documents("train"), seeds=range(renamings))
                if entry.renamed
                else prepare_corpus(data)
            )
        except AdvcorefError as error:
            log.warning("%s is left out. %s", entry.title, error)
            left_out[entry.corpus] = entry.title
    for spec in perturbations:
        log.info("Preparing %s.", (chosen := parse_perturbation(spec)).name)
        entry = SuiteEntry(f"perturbation:{chosen.name}", chosen.name, None)
        benchmarks[entry] = perturb_test(Request(corpus), prepare_corpus(corpus), chosen).benchmark
    for name in (name for name in challenges if name not in {entry.corpus for entry in benchmarks}):
        log.info("Preparing %s.", name)
        benchmarks[SuiteEntry(f"challenge:{name}", name, name)] = prepare_corpus(open_test_data(name))
    return Suite(benchmarks, list(left_out.values()))


@contextmanager
def _without_narration() -> Iterator[None]:
    """Evaluation announces each pass over the text, which is too much for dozens of them."""
    evaluation = logging.getLogger("advcoref.evaluation")
    level = evaluation.level
    evaluation.setLevel(logging.WARNING)
    try:
        yield
    finally:
        evaluation.setLevel(level)
