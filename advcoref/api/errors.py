"""`advcoref.errors`: what a resolver gets wrong, document by document."""

import logging
import os
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import accumulate, cycle, pairwise
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core.document import Clusters, Document
from ..core.errors import AdvcorefError
from ..core.files import write_text
from ..core.tables import Block
from ..data.corpus import open_unrepaired
from ..data.destination import reserve
from ..data.formats.documents import holds_documents
from ..data.in_memory import Data
from ..evaluation.benchmark import resolve
from ..evaluation.catalogue import open_test_data, task_for
from ..evaluation.task import Request, TestSet
from ..evaluation.tasks.clusters import ClusterTask
from ..perturbations.contract import Changed, Perturbation
from ..perturbations.sets import parse_perturbation
from ..reports.causes import GAINS_LEGEND, Comparison, ErrorRow, System
from ..reports.error_page import render_errors
from ..reports.markup import to_csv
from ..resolvers import AnyResolver, Failure, NamedResolver, open_resolver
from ..resolvers.data_choice import choose_data
from ..scoring.alignment import align
from ..scoring.causes import Errors, diagnose
from ..scoring.clusters import Tally, count_clusters
from .outcome import Outcome

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)

PAGE, SHEET = "errors.html", "errors.csv"


@dataclass(frozen=True, repr=False)
class ErrorAnalysis(Outcome):
    """The errors of one system, or of two side by side. Each mapping is by the system's name.

    Attributes:
        failures: the documents that a resolver failed on. They are left out for both systems.
    """

    comparison: Comparison
    task: ClusterTask
    failures: Sequence[Failure] = ()

    @property
    def scores(self) -> dict[str, dict[str, Any]]:
        """The metrics, such as `scores[name]["conll_f1"]`."""
        return {system.name: self.task.scores(system.tally) for system in self.comparison.systems}

    @property
    def counts(self) -> dict[str, Errors]:
        """By cause: a `total`, and a count for each kind of mention and each distance."""
        return {system.name: system.errors for system in self.comparison.systems}

    @property
    def gains(self) -> dict[str, dict[str, float]]:
        """By cause: how far CoNLL F1 would rise if its errors alone were mended."""
        return {system.name: system.gains for system in self.comparison.systems}

    def blocks(self) -> list[Block]:
        comparison = self.comparison
        tables = [comparison.scores_table(), comparison.gains_table()]
        return [*tables, GAINS_LEGEND, *comparison.count_blocks(), *comparison.caveats]

    def to_pandas(self) -> "DataFrame":
        """A row for each error, with its context, as in errors.csv."""
        from pandas import DataFrame

        return DataFrame(self.comparison.records(), columns=list(ErrorRow._fields))

    def to_html(self) -> str:
        """The self-contained page."""
        return render_errors(self.comparison)


class _Answers(NamedTuple):
    """A system's clusters as they are scored, for each of the gold `documents`."""

    name: str
    documents: Sequence[Document]
    clusters: Sequence[Clusters]
    failed: frozenset[str] = frozenset()  # documents' keys
    problems: dict[str, int] | None = None  # of a response's file


class _ResponseFile(NamedTuple):
    path: Path
    field: str | None

    @property
    def name(self) -> str:
        return self.path.name

    def read(self, request: Request) -> _Answers:
        key, response = _task(request).read_files(request, self.path, self.field)
        clusters, problems = align(key, response)
        return _Answers(self.name, key, clusters, problems=problems)


def errors(
    resolver: AnyResolver,
    other: "AnyResolver | None" = None,
    *,
    data: Data | None = None,
    split: str = "test",
    perturbation: str | Perturbation | Sequence[str | Perturbation] | None = None,
    seed: int = 0,
    singletons: bool = True,
    language: str | None = None,
    response_field: Sequence[str] = (),
    timeout: float | None = None,
    device: str | None = None,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
) -> ErrorAnalysis:
    """Find a resolver's errors, their causes and what they cost, as `advcoref errors` does.

    Args:
        resolver: a model, a function from documents to their clusters, a spec such as `en-base`, or the path
            of a file that holds a system's answers.
        other: a second one, to show beside it.
        data: a corpus's name, a path or documents. The default is the model's own held-out documents.
        split: the part of it to use. Unsplit data is used whole.
        perturbation: a spec, an instance, or several to apply in turn. One resolver is then shown on clean
            and on changed text, and two on the changed text.
        seed: of the perturbation.
        singletons: False drops clusters of one mention from both sides.
        language: of your own data. The default is the model's.
        response_field: where a file of answers has its chains, if that is in doubt. One for all, or one each.
        timeout: the seconds that one call of a resolver may take.
        device: for advcoref's own models.
        out: a folder for errors.html and errors.csv.
        overwrite: whether those may replace files that were edited.

    Returns:
        The `scores`, `counts` and `gains` of each system. `to_pandas()` has a row for each error.

    Raises:
        AdvcorefError: if a model has learnt from any of the documents.
    """
    specs = [resolver] if other is None else [resolver, other]
    files = _response_files(specs, [response_field] if isinstance(response_field, str) else response_field)
    for file in files.values():
        if perturbation:
            raise AdvcorefError(f"{file.path} holds answers, and none to changed text. Give a resolver.")
        if data is None and len(files) == len(specs):
            raise AdvcorefError(f"{file.path} holds answers. Give their key as --data.")
    if seed < 0 or (seed and not perturbation):
        raise AdvcorefError("--seed counts from 0, and needs --perturbation.")
    change = parse_perturbation(perturbation) if perturbation else None
    paths = [Path(out).expanduser() / name for name in (PAGE, SHEET)] if out else []
    output = reserve("errors", paths, overwrite=overwrite, inputs=[specs, data, perturbation])

    with ExitStack() as stack:
        sources = [
            files.get(side) or stack.enter_context(open_resolver(spec, timeout=timeout, device=device))
            for side, spec in enumerate(specs)
        ]
        resolvers = [source for source in sources if isinstance(source, NamedResolver)]
        corpus = choose_data(data, split, resolvers, language)
        task = _task(request := Request(corpus, split, singletons))
        test = clean = task.prepare(request)
        texts = change.apply(clean.documents, seed, corpus.language) if change else None
        if texts:
            test = task.perturbed(request, clean, texts)
        if texts and other is None:
            tests = {"clean": clean, "changed": test}
            answers = [_ask(resolvers[0], test)._replace(name=name) for name, test in tests.items()]
        else:
            answers = [
                _ask(source, test) if isinstance(source, NamedResolver) else source.read(request)
                for source in sources
            ]
            texts = None
    title = f"{' and '.join(source.name for source in sources)} on {corpus.name}"
    title += f", {corpus.split_name(split)}" * corpus.is_split + (f", under {change.name}" if change else "")
    comparison = _compare(title, answers, texts, request)
    failures = [failure for opened in resolvers for failure in opened.failures]
    if failures:
        left_out = len(answers[0].documents) - len(comparison.systems[0].diagnoses)
        caveat = f"{left_out:,} document(s) are left out, since a resolver failed on them. {failures[0]}"
        log.warning("%s", caveat)
        comparison = replace(comparison, caveats=[*comparison.caveats, caveat])
    analysis = ErrorAnalysis(comparison, task, failures)
    if paths:
        contents = analysis.to_html(), to_csv(comparison.records(), ErrorRow._fields)
        with output.writing():
            for path, content in zip(paths, contents, strict=True):
                write_text(path, content)
    return analysis


def response_errors(
    key: str, split: str | None, response: Path, singletons: bool, field: str | None
) -> ErrorAnalysis:
    """`errors`, for a key and a response that are read as `advcoref score` reads them."""
    corpus = open_unrepaired(key) if split is None and Path(key).exists() else open_test_data(key)
    request, title = Request(corpus, split or "test", singletons), f"{response.name} against {Path(key).name}"
    return ErrorAnalysis(
        _compare(title, [_ResponseFile(response, field).read(request)], None, request), _task(request)
    )


def _response_files(specs: Sequence[object], fields: Sequence[str]) -> dict[int, _ResponseFile]:
    """Those of `specs` that name a file of documents, by their position."""
    paths = {
        side: Path(spec)
        for side, spec in enumerate(specs)
        if isinstance(spec, str | PathLike) and os.path.isfile(spec) and holds_documents(Path(spec))  # noqa: PTH113
    }
    if len(fields) > len(paths):
        raise AdvcorefError("Give --response-field once, or once for each file of answers.")
    return dict(zip(paths, map(_ResponseFile, paths.values(), cycle(fields or [None])), strict=True))


def _task(request: Request) -> ClusterTask:
    if isinstance(task := task_for(request.corpus, request.split), ClusterTask):
        return task
    raise AdvcorefError(
        f"Errors by cause need a key with chains, and {request.corpus.name} has none. "
        "Use `advcoref evaluate` or `advcoref score`."
    )


def _ask(resolver: NamedResolver, test: TestSet) -> _Answers:
    earlier = len(resolver.failures)
    _, predictions = test.score(resolve(resolver, test.documents))
    failed = frozenset(failure.doc_key for failure in resolver.failures[earlier:])
    return _Answers(resolver.name, test.documents, [document.clusters for document in predictions], failed)


def _compare(
    title: str, answers: list[_Answers], texts: Sequence[Changed] | None, request: Request
) -> Comparison:
    """`texts` says how the last system's documents came from the first one's, if they were changed."""
    first, last, corpus = answers[0], answers[-1], request.corpus
    if texts is None:
        texts = [
            _recut(number, *pair)
            for number, pair in enumerate(zip(first.documents, last.documents, strict=True))
        ]
    kept = [
        number
        for number, text in enumerate(texts)
        if text.document.doc_key not in last.failed
        and first.failed.isdisjoint(first.documents[n].doc_key for n in text.word_maps)
    ]
    if not kept:
        raise AdvcorefError("No document was answered on both sides, so there is nothing to compare.")
    originals = {n: new for new, n in enumerate(n for number in kept for n in texts[number].word_maps)}
    systems = []
    for side, (name, documents, clusters, _, problems) in enumerate(answers):
        numbers = kept if side else originals
        key, response = [documents[n] for n in numbers], [clusters[n] for n in numbers]
        counts = count_clusters([gold.clusters for gold in key], response, singletons=request.singletons)
        diagnoses = [
            diagnose(gold, answer, corpus.language, singletons=request.singletons)
            for gold, answer in zip(key, response, strict=True)
        ]
        systems.append(
            System(
                f"{name} ({side + 1})" if len(answers) > 1 and first.name == last.name else name,
                diagnoses,
                Tally(counts, tuple(gold.genre for gold in key), problems or {}),
                marks_singletons=request.singletons and corpus.singletons,
            )
        )
    renumbered = [
        replace(
            texts[number], word_maps={originals[n]: words for n, words in texts[number].word_maps.items()}
        )
        for number in kept
    ]
    caveats = ["These are the starter corpus's scores, which are never a result."] * corpus.is_starter
    return Comparison(title, systems, renumbered, caveats)


def _recut(number: int, old: Document, new: Document) -> Changed:
    """`new` is the same text, though a file of answers may have cut it into other words."""
    if old.words == new.words:
        return replace(Changed.edited(number, old), document=new)
    old_bounds, new_bounds = (list(accumulate(map(len, text.words), initial=0)) for text in (old, new))
    images = [
        range(bisect_right(new_bounds, a) - 1, bisect_left(new_bounds, b)) for a, b in pairwise(old_bounds)
    ]
    return Changed(new, {number: images})
