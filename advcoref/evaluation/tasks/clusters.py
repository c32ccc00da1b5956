"""Documents with gold chains, scored by the CoNLL metrics."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, ClassVar

from ...core.document import Clusters, ConlluSource, Document, TreeClusters, sort_clusters
from ...core.edits import with_prediction
from ...core.errors import AdvcorefError
from ...core.tables import Block, Table, change
from ...data.corpus import Corpus, fingerprint
from ...data.formats import write_documents
from ...data.offsets import on_common_words
from ...perturbations.contract import Changed
from ...scoring.clusters import CONLL_WIDTH, METRICS, Tally, conll_f1, drop_singletons, score_documents
from ...scoring.corefud import lacks_heads
from ...scoring.ratios import Floats, Score
from ..response_files import read_response
from ..task import ArmFigures, RenamedSet, Request, Scores, SuiteEntry, Task, TestSet

SHOWN = ("muc", "bcubed", "ceafe", "lea")


class ClusterTask(Task):
    kind = "clusters"
    title = "Coreference"
    labels: ClassVar[Mapping[str, str]] = {"conll_f1": "CoNLL F1"}
    width = CONLL_WIDTH
    options = ("singletons", "match")

    def recognises(self, documents: Sequence[Document]) -> bool:
        """Whether the documents are this task's, such as a converted copy of its corpus."""
        return False

    def prepare(self, request: Request) -> TestSet:
        documents = request.documents
        if not any(document.clusters for document in documents):
            raise AdvcorefError(
                f"{request.corpus.name} has no gold clusters to score. "
                "`advcoref predict` takes unlabelled text."
            )
        return self.test_set(documents, request)

    def test_set(self, documents: Sequence[Document], request: Request) -> TestSet:
        """Where the corpus marks no singletons, a predicted one could only be wrong, and is left out."""

        def score(predicted: Sequence[Clusters]) -> tuple[Tally, list[Document]]:
            chains = predicted if request.corpus.singletons else map(drop_singletons, predicted)
            response = [
                with_prediction(document, sort_clusters(self.scored(document, clusters)))
                for document, clusters in zip(documents, chains, strict=True)
            ]
            scored = response
            if request.match:
                scored = list(map(partial(_with_chains, request.corpus.singletons), response, predicted))
            return _score(documents, scored, request), response

        settings: dict[str, Any] = {} if request.singletons else {"singletons": False}
        if request.match:
            settings["match"] = request.match
        return TestSet(self, fingerprint(documents), documents, score, settings)

    def scored(self, gold: Document, predicted: Clusters) -> Clusters:
        """The predicted clusters that count."""
        return predicted

    def perturbed(self, request: Request, clean: TestSet, changed: Sequence[Changed]) -> TestSet:
        """Scored against the changed documents' own chains, so that a link between two joined ones is wrong.

        Inserted text has no labels, so a cluster that lies wholly in it does not count.
        """
        documents = [text.whole(clean.documents) for text in changed]
        test_set = self.test_set(documents, request)

        def in_originals(text: Changed, clusters: Clusters) -> Clusters:
            sources = text.sources()
            kept = tuple(
                cluster
                for cluster in clusters
                if any(at in sources for start, end in cluster for at in range(start, end + 1))
            )
            if not isinstance(clusters, TreeClusters):
                return kept
            words = ({word for mention in chain for word, _ in mention.nodes} for chain in clusters.chains)
            are_kept = (positions & sources.keys() for positions in words)
            return TreeClusters(kept, compress(clusters.chains, are_kept))

        return replace(
            test_set, score=lambda predicted: test_set.score(list(map(in_originals, changed, predicted)))
        )

    def sources(self, changed: Sequence[Changed]) -> list[list[int]]:
        return [list(text.word_maps) for text in changed]

    def renamed(self, request: Request, copies: Iterable[Any]) -> Iterable[RenamedSet]:
        for copy in copies:
            chains = [
                tuple(document.clusters[index] for index in indices)
                for document, indices in zip(copy.documents, copy.chains, strict=True)
            ]
            yield RenamedSet(self.test_set(copy.documents, request), copy.report, chains)

    def score_file(self, request: Request, response: Path, field: str | None) -> Tally:
        return _score(*self.read_files(request, response, field), request)

    def read_files(
        self, request: Request, response: Path, field: str | None
    ) -> tuple[list[Document], list[Document]]:
        """The key's documents, and the response's."""
        key = request.documents
        if not any(document.clusters for document in key):
            raise AdvcorefError(
                f"The key {request.corpus.name} has no clusters. "
                "Give the gold file first, and the response second."
            )
        answered = read_response(response, key, field, request.corpus.language)
        key, answered = on_common_words(key, answered)
        gold = {document.doc_key: document for document in key}
        return key, [
            replace(document, clusters=self.scored(gold[document.doc_key], document.clusters))
            if document.doc_key in gold
            else document
            for document in answered
        ]

    def write_predictions(self, predictions: Any, out: Path) -> None:
        write_documents(predictions, out)

    def read_tally(self, stored: Mapping[str, Any]) -> Tally:
        return Tally.from_json(stored)

    def counts(self, tally: Tally) -> Floats:
        return tally.counts[:, :CONLL_WIDTH]

    def figures(self, totals: Floats) -> dict[str, Floats]:
        return {"conll_f1": conll_f1(totals)}

    def scores(self, tally: Tally) -> dict[str, Any]:
        return tally.scores()

    def row(self, scores: Scores) -> dict[str, tuple[str, float | None]]:
        metrics = {f"{name}_f1": (f"{METRICS[name]} F1", scores[name]["f1"]) for name in SHOWN}
        return {"conll_f1": ("CoNLL F1", scores["conll_f1"]), **metrics}

    def show(self, scores: Scores, title: str) -> Iterator[Block]:
        rows = [(label, *map(scores[name].get, Score._fields)) for name, label in METRICS.items()]
        yield Table(
            title, ("Metric", "Precision", "Recall", "F1"), [*rows, ("CoNLL", None, None, scores["conll_f1"])]
        )
        if len(scores["genres"]) > 1:
            genres = (
                (name, genre["documents"], *(genre[metric]["f1"] for metric in SHOWN), genre["conll_f1"])
                for name, genre in scores["genres"].items()
            )
            yield Table(
                "F1 by genre", ("Genre", "Documents", *map(METRICS.__getitem__, SHOWN), "CoNLL"), genres
            )

    def suite(self, trained_on: Corpus) -> list[SuiteEntry]:
        if self.kind != ClusterTask.kind:
            return super().suite(trained_on)
        return [SuiteEntry("original", "Original", None), SuiteEntry("no_leakage", "No Leakage", None, True)]

    def arm_tables(self, test_sets: Sequence[ArmFigures]) -> Iterator[Table]:
        """The paper's Table 3, and one like it for changed text."""
        if self.kind != ClusterTask.kind:
            yield from super().arm_tables(test_sets)
            return
        first, changed = test_sets[0], [test for test in test_sets if "changed_words" in test.test_set]
        others = [test for test in test_sets if test.is_other_corpus]
        usual = [test for test in test_sets if test not in (*changed, *others)]
        columns = {test.test_set["title"]: test.cells(self.main_figure) for test in usual}
        if len(usual) == 2:
            means = zip(*(test.means(self.main_figure) for test in usual), strict=True)
            columns["Change"] = [change(renamed - original) for original, renamed in means]
        label = self.labels[self.main_figure]
        where = "{corpus}, in {folds} folds" if "folds" in first.test_set else "the {corpus} test set"
        title = f"{label} on {where} ({{size:,}} documents)".format_map(first.test_set)
        yield Table(title, ["Arm", *columns], zip(first.arms, *columns.values(), strict=True))
        if changed:
            titles = ("{title} ({changed_words:.1f}%)".format_map(test.test_set) for test in changed)
            rows = zip(first.arms, *(test.cells(self.main_figure) for test in changed), strict=True)
            yield Table(f"{label} on changed text (the share of words that changed)", ["Arm", *titles], rows)
        yield from super().arm_tables(others)


def _with_chains(singletons: bool, response: Document, answer: Clusters) -> Document:
    """For the scorer alone: the response with the zeros, gaps and heads of an answer in CoNLL-U."""
    if not isinstance(answer, TreeClusters):
        return response
    chains = tuple(chain for chain in answer.chains if singletons or len(chain) > 1)
    return replace(response, conllu_source=ConlluSource("", None, (), chains, response), conllu_later=None)


def _score(key: Sequence[Document], response: Sequence[Document], request: Request) -> Tally:
    match, language = request.match, request.corpus.language
    # The clean documents decide, since an edit can move a head off a mention's first word.
    heads_from_trees = match == "head" and lacks_heads(request.documents, language)
    return score_documents(
        key,
        response,
        singletons=request.singletons,
        match=match,
        language=language,
        heads_from_trees=heads_from_trees,
    )
