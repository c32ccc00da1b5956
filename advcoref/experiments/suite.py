"""The paper's four test sets. Each is prepared once, so that every arm meets the same names."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from ..data.corpus import Corpus, open_corpus
from ..document import Clusters, Document
from ..errors import AdvcorefError
from ..evaluation import Benchmark, Resolver, Result, prepare_corpus, prepare_no_leakage
from ..model.placement import load_model
from ..runs import Run

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    """One test set."""

    key: str
    title: str
    benchmark: Benchmark
    blank: Result  # of a system that finds nothing: it shows what a stored result must match
    texts: Sequence[Document]  # everything that a model reads for it

    def stored_in(self, results: dict[str, dict[str, Any]]) -> dict[str, Any] | None:
        wanted = self.blank.summary()
        keys = ("kind", "variant", "data_hash", "settings", "heads")
        return next((r for r in results.values() if all(r.get(k) == wanted.get(k) for k in keys)), None)


@dataclass(frozen=True)
class Suite:
    trials: Sequence[Trial]
    left_out: Sequence[str]  # titles

    def missing(self, run: Run) -> list[Trial]:
        results = run.read_results()
        return [trial for trial in self.trials if trial.stored_in(results) is None]

    def score(self, run: Run) -> dict[str, dict[str, Any]]:
        """The run's result on each test set. Those that it lacks are measured, and stored in it."""
        stored, found = run.read_results(), {}
        resolver = cache(lambda: _remembering(load_model(run.path).resolve))
        for trial in self.trials:
            if (result := trial.stored_in(stored)) is None:
                with without_narration():
                    result = trial.benchmark(resolver()).to_json()
                run.write_result(trial.blank.name, result)
            found[trial.key] = result
        return found


def prepare_suite(corpus: Corpus, renamings: int) -> Suite:
    """A test set that cannot be had is left out, with a notice. The corpus's own is always needed."""
    gap_name, gap_title = ("starter-gap", "Starter GAP") if corpus.source == "starter" else ("gap", "GAP")
    renamed = partial(
        prepare_no_leakage, split="test", train=corpus.documents("train"), seeds=range(renamings)
    )
    trials, left_out = [_trial("original", "Original", prepare_corpus(corpus))], []

    def add(key: str, title: str, prepare: Callable[[], Benchmark]) -> bool:
        try:
            if corpus.language != "en":
                raise AdvcorefError(f"It is for English, and {corpus.name} is not.")
            log.info("Preparing %s.", title)
            trials.append(_trial(key, title, prepare()))
        except AdvcorefError as error:
            log.warning("%s is left out. %s", title, error)
            left_out.append(title)
        return title not in left_out

    add("no_leakage", "No Leakage", lambda: renamed(corpus))
    if add("gap", gap_title, lambda: prepare_corpus(open_corpus(gap_name))):
        add("gap_renamed", f"Renamed {gap_title}", lambda: renamed(open_corpus(gap_name)))
    return Suite(trials, left_out)


@contextmanager
def without_narration() -> Iterator[None]:
    """Evaluation announces each pass over the text, which is too much for dozens of them."""
    evaluation = logging.getLogger("advcoref.evaluation")
    level = evaluation.level
    evaluation.setLevel(logging.WARNING)
    try:
        yield
    finally:
        evaluation.setLevel(level)


def _trial(key: str, title: str, benchmark: Benchmark) -> Trial:
    texts: list[Document] = []

    def note_down(documents: Sequence[Document]) -> list[Clusters]:
        texts.extend(documents)
        return [()] * len(documents)

    with without_narration():
        return Trial(key, title, benchmark, benchmark(note_down), texts)


def _remembering(resolver: Resolver) -> Resolver:
    """A renamed test set scores its original too, and that has been resolved already."""
    known = cache(resolver)
    return lambda documents: known(tuple(documents))
