"""The test sets of an ablation. Each is prepared once, so that every arm meets the same names."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..core.runs import Run
from ..data.corpora.entry import SPLITS
from ..data.corpus import Corpus
from ..perturbations.sets import parse_perturbation
from .benchmark import PreparedBenchmark, Resolver, prepare_corpus
from .catalogue import TASKS, check_challenges, open_test_data
from .drops import perturb_test
from .fingerprints import Fingerprint, TextIndex
from .no_leakage import NoLeakage, prepare_no_leakage
from .result import Result
from .seen_documents import objectionable, seen_items, without_repeats
from .store import find_result, read_results, store_result
from .task import Request, SuiteEntry
from .training_data import LEARNT, TrainingText

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Suite:
    benchmarks: Mapping[SuiteEntry, PreparedBenchmark | NoLeakage]
    left_out: Sequence[str]  # titles
    renamings: int

    def on(self, fold: Corpus) -> "Suite":
        """For another fold of the same corpus. The test sets of other corpora stay as they are."""
        benchmarks, train = dict(self.benchmarks), fold.documents("train")
        for entry in (entry for entry in self.benchmarks if not entry.corpus):
            benchmarks[entry] = _prepare(entry, fold, self.renamings, train)
        return replace(self, benchmarks=benchmarks)

    def missing(self, run: Run) -> list[SuiteEntry]:
        stored = read_results(run, Result)
        return [
            entry for entry, benchmark in self.benchmarks.items() if not find_result(stored, benchmark.key)
        ]

    def score(self, run: Run, load: Callable[[], Resolver]) -> dict[str, Result]:
        """The run's results, by their entries' keys. Those that it lacks are measured, and stored in it."""
        stored, results = read_results(run, Result), {}
        resolver = cache(lambda: cache(load()))  # a renamed test set scores its original again
        for entry, benchmark in self.benchmarks.items():
            if (result := find_result(stored, benchmark.key)) is None:
                with _without_narration():
                    store_result(run, result := benchmark(lambda documents: resolver()(tuple(documents))))
            results[entry.key] = result
        return results


def prepare_suite(
    corpus: Corpus,
    renamings: int,
    perturbations: Sequence[str] = (),
    challenges: Sequence[str] = (),
    other_corpora: Sequence[str] = (),
    only: bool = False,
    parent: TrainingText | None = None,
) -> Suite:
    """Prepare the test sets. A default one that is unavailable is left out, and a named one is an error.

    Args:
        corpus: the one that the runs train on.
        renamings: how many sets of new names No Leakage averages over.
        perturbations: specs, each of which adds the corpus's test set under it.
        challenges: the names of challenge sets to add.
        other_corpora: names or paths, each of which adds its test set.
        only: leave out No Leakage, GAP and the other default ones.
        parent: what the model that the runs start from has learnt from.
    """
    check_challenges(challenges)
    learnt = [_learnt_text(corpus), *([parent.index(LEARNT)] if parent else ())]

    def prepare(entry: SuiteEntry) -> PreparedBenchmark | NoLeakage:
        log.info("Preparing %s.", entry.title)
        if entry.corpus:
            other = open_test_data(entry.corpus, usual=corpus.language)
            if shared := max(len(objectionable("each run", known, other, "test")) for known in learnt):
                raise AdvcorefError(f"{other.name} is no test set: the runs train on {shared} of its texts.")
        # Every fold gets the same renamed GAP, so its names must be new to them all.
        seen = corpus.pooled() if corpus.fold and entry.corpus else corpus.documents("train")
        return _prepare(entry, corpus, renamings, seen)

    main, *others = (entry for task in TASKS for entry in task.suite(corpus))
    benchmarks: dict[SuiteEntry, PreparedBenchmark | NoLeakage] = {main: prepare_corpus(corpus)}
    left_out: dict[str | None, str] = {}
    for entry in (entry for entry in others if not only and entry.corpus not in left_out):
        try:
            if corpus.language != "en":
                raise AdvcorefError(f"It is for English, and {corpus.name} is not.")
            benchmarks[entry] = prepare(entry)
        except AdvcorefError as error:
            log.warning("%s is left out. %s", entry.title, error)
            left_out[entry.corpus] = entry.title

    asked = [perturbed_entry(spec) for spec in perturbations]
    asked += [SuiteEntry(f"challenge:{name}", name, name) for name in challenges]
    for source in other_corpora:
        other = open_test_data(source, usual=corpus.language)
        asked.append(SuiteEntry(f"corpus:{other.name}", other.name, other.source))
    for entry in asked:
        is_prepared = entry.corpus and any(known.corpus == entry.corpus for known in benchmarks)
        if entry not in benchmarks and not is_prepared:
            if any(known.key == entry.key for known in benchmarks):
                raise AdvcorefError(f"Two test sets are both called {entry.title}. Rename one's file.")
            benchmarks[entry] = prepare(entry)
    return Suite(benchmarks, list(left_out.values()), renamings)


def perturbed_entry(spec: str) -> SuiteEntry:
    chosen = parse_perturbation(spec)
    return SuiteEntry(f"perturbation:{chosen.name}", chosen.name, None, perturbation=chosen.spec)


def _learnt_text(corpus: Corpus) -> TextIndex:
    """What the runs will learn from. Between them, the folds learn from every document."""
    splits = without_repeats({name: corpus.documents(name) for name in SPLITS if name in corpus.splits})
    learnt = [document for name in LEARNT for document in splits.get(name, ())]
    if seen := seen_items(TextIndex(map(Fingerprint.of, learnt)), splits.get("test", ())):
        raise AdvcorefError(f"{len(seen):,} test documents of {corpus.name} repeat its other documents.")
    return TextIndex(map(Fingerprint.of, [*learnt, *corpus.pooled()] if corpus.fold else learnt))


def _prepare(
    entry: SuiteEntry, corpus: Corpus, renamings: int, seen: Sequence[Document]
) -> PreparedBenchmark | NoLeakage:
    data = open_test_data(entry.corpus, usual=corpus.language) if entry.corpus else corpus
    if entry.renamed:
        return prepare_no_leakage(data, "test", seen, seeds=range(renamings))
    clean = prepare_corpus(data)
    if not entry.perturbation:
        return clean
    test = perturb_test(Request(data), clean, parse_perturbation(entry.perturbation))
    if data.fold and len(test.changed) != len(clean.texts):
        raise AdvcorefError(f"{entry.title} joins documents, and folds need a score for each one.")
    return test.benchmark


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
