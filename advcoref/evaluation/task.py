"""What a benchmark's file defines: how its data is put to a resolver, scored and shown."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any, ClassVar, NamedTuple, Protocol, TypeVar

import numpy as np

from ..core.document import Clusters, Document
from ..core.errors import AdvcorefError
from ..core.tables import Block, Cell, Table
from ..data.corpora.entry import Entry
from ..data.corpus import Corpus
from ..perturbations.contract import Changed
from ..perturbations.sets import map_back
from ..scoring.corefud import Match
from ..scoring.ratios import Floats
from .gap_rules import GapRule

Item = TypeVar("Item")
Scores = Mapping[str, Any]
Tally = Any  # one system's outcome on each item. It has `to_json()`, and a count of `problems` by kind


class Request(NamedTuple):
    """A split to score, and how."""

    corpus: Corpus
    split: str = "test"
    singletons: bool = True  # False drops clusters of one mention from both sides
    rule: GapRule = "head"
    sample_words: int = 0  # if not 0, only a fixed sample of about this many words is scored
    match: Match | None = None  # pairs mentions as the CorefUD scorer does

    @property
    def documents(self) -> list[Document]:
        documents = self.corpus.documents(self.split)
        return self.sample(documents, [len(document.words) for document in documents])

    def sample(self, items: Sequence[Item], words: Sequence[int]) -> list[Item]:
        """A fixed sample of whole items, in their original order."""
        if not self.sample_words:
            return list(items)
        order = Random(0).sample(range(len(items)), len(items))
        count = bisect_left(list(accumulate(words[n] for n in order)), self.sample_words) + 1
        return [items[n] for n in sorted(order[:count])]


@dataclass(frozen=True)
class TestSet:
    """Data that is read and prepared once."""

    task: "Task"
    data_hash: str
    documents: Sequence[Document]  # a resolver reads them without their labels
    score: Callable[[Sequence[Clusters]], tuple[Tally, Any]]  # gives the predictions to write, too
    settings: Mapping[str, Any] = field(default_factory=dict)  # only those that are not the standard ones
    details: Mapping[str, Any] = field(default_factory=dict)


class RenamedSet(NamedTuple):
    test_set: TestSet
    report: Mapping[str, Any]
    chains: Sequence[Clusters] = ()  # each document's renamed gold chains, if the data has chains


class SuiteEntry(NamedTuple):
    """One of the test sets that `ablate` scores every run on."""

    key: str
    title: str
    corpus: str | None  # None for the corpus that was trained on
    renamed: bool = False
    perturbation: str | None = None  # a spec


class ArmFigures(Protocol):
    """An ablation's figures on one test set. Each list has an item for each arm."""

    test_set: Mapping[str, Any]  # as `ablation.json` describes it
    is_other_corpus: bool  # than the one trained on
    arms: list[str]

    def means(self, figure: str) -> list[float]: ...

    def cells(self, figure: str) -> list[Cell]: ...


class Task(ABC):
    """One way of scoring a resolver. A subclass defines the four abstract methods, and may refine others."""

    kind: ClassVar[str]  # its name in stored results, and in the `kind` of its corpora
    title: ClassVar[str]  # heads its table of results
    labels: ClassVar[Mapping[str, str]]  # for each of `figures`, the main one first
    unranked: ClassVar[Sequence[str]] = ()  # the figures of which more is not better
    width: ClassVar[int]  # the columns of `counts`
    unit: ClassVar[str] = "documents"
    legend: ClassVar[Sequence[str]] = ()  # sentences printed under that table
    corpora: ClassVar[Mapping[str, Entry]] = {}  # data of its own, beyond `data.corpora`
    has_chains: ClassVar[bool] = True  # False if its data labels only some links, as GAP's does
    options: ClassVar[Sequence[str]] = ()  # the fields of a Request that it honours
    measures_gender_bias: ClassVar[bool] = False

    @abstractmethod
    def prepare(self, request: Request) -> TestSet:
        """Read the data.

        Args:
            request: the corpus and split, with the user's options.

        Returns:
            The documents that a resolver is given, and a function that turns its answers into a tally.
        """

    @abstractmethod
    def read_tally(self, stored: Mapping[str, Any]) -> Tally:
        """Rebuild a tally from what its `to_json` gave."""

    @abstractmethod
    def counts(self, tally: Tally) -> Floats:
        """Express a tally as numbers that can be summed over any sample of the items.

        Returns:
            An array of shape [items, width].
        """

    @abstractmethod
    def figures(self, totals: Floats) -> dict[str, Floats]:
        """Compute the scores.

        Args:
            totals: summed counts, of shape [..., width].

        Returns:
            An array of shape [...] for each key of `labels`, in that order.
        """

    @property
    def main_figure(self) -> str:
        return next(iter(self.labels))

    def score(self, totals: Floats) -> Floats:
        """The main figure of summed counts."""
        return self.figures(totals)[self.main_figure]

    def joint_counts(self, tallies: Sequence[Tally]) -> Floats:
        """[items, tallies * width]: the counts under several sets of names, side by side."""
        return np.hstack([self.counts(tally) for tally in tallies])

    def mean_figures(self, totals: Floats) -> dict[str, Floats]:
        """The figures of summed `joint_counts`, averaged over the sets of names."""
        figures = self.figures(totals.reshape(*totals.shape[:-1], -1, self.width))
        return {name: values.mean(axis=-1) for name, values in figures.items()}

    def headlines(self, totals: Floats) -> dict[str, Floats]:
        """The figures that a scorecard shows for a challenge set, by their labels."""
        return {self.labels[name]: values for name, values in self.figures(totals).items()}

    def perturbed(self, request: Request, clean: TestSet, changed: Sequence[Changed]) -> TestSet:
        """A resolver reads the changed text, and its answers are taken back to the original words."""
        return replace(
            clean,
            documents=[text.document for text in changed],
            score=lambda predicted: clean.score(map_back(clean.documents, changed, predicted)),
        )

    def sources(self, changed: Sequence[Changed]) -> list[list[int]] | None:
        """For each row of `perturbed`'s counts, the clean text's rows that it covers. None if they match."""
        return None

    def scores(self, tally: Tally) -> dict[str, Any]:
        """What `--json` prints."""
        return {name: float(value) for name, value in self.figures(self.counts(tally).sum(axis=0)).items()}

    def row(self, scores: Scores) -> dict[str, tuple[str, float | None]]:
        """A result's line in a report and a card: a label and a value for each metric."""
        return {name: (label, scores[name]) for name, label in self.labels.items()}

    def show(self, scores: Scores, title: str) -> Iterator[Block]:
        """What `evaluate` and `score` print."""
        yield Table(title, ("Figure", "Score"), self.row(scores).values())
        yield from self.legend

    def suite(self, trained_on: Corpus) -> list[SuiteEntry]:
        return [SuiteEntry(name, entry.summary, name) for name, entry in self.corpora.items()]

    def floor(self, scores: Scores) -> dict[str, Any]:
        """What a trivial system scores, for `ablation.json`."""
        return {}

    def arm_tables(self, test_sets: Sequence[ArmFigures]) -> Iterator[Table]:
        for figures in test_sets:
            title = f"{figures.test_set['title']} ({figures.test_set['size']:,} {self.unit})"
            rows = zip(figures.arms, *map(figures.cells, self.labels), strict=True)
            yield Table(title, ["Arm", *self.labels.values()], rows)

    def further_tests(self, a: Tally, b: Tally) -> dict[str, Any]:
        """Tests of two systems that its authors report, beside the usual paired ones."""
        return {}

    def renamed(self, request: Request, copies: Iterable[Any]) -> Iterable[RenamedSet]:
        """A test set from each of the copies that `Rename.copies` gives."""
        raise AdvcorefError(f"No Leakage replaces names in English text, and {request.corpus.name} has none.")

    def score_file(self, request: Request, response: Path, field: str | None) -> Tally:
        """Score another system's output. `field` says where in the file its answers are."""
        raise AdvcorefError(f"{request.corpus.name} scores resolvers, and no files. Use `advcoref evaluate`.")

    def write_predictions(self, predictions: Any, out: Path) -> None:
        raise AdvcorefError(f"{self.title} has no format for predictions. Leave out --out.")
