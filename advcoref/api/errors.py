"""`advcoref.errors`: what a resolver gets wrong, document by document."""

import logging
import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import cycle
from os import PathLike
from pathlib import Path
from typing import Any

from ..core.errors import AdvcorefError
from ..core.files import write_text
from ..core.tables import Block
from ..data.corpus import open_unrepaired
from ..data.destination import reserve
from ..data.formats.documents import holds_documents
from ..data.in_memory import Data
from ..evaluation.catalogue import open_test_data
from ..evaluation.task import Request
from ..evaluation.tasks.clusters import ClusterTask
from ..perturbations.contract import Perturbation
from ..perturbations.sets import parse_perturbation
from ..reports.causes import GAINS_LEGEND, Comparison, ErrorRow
from ..reports.error_page import render_errors
from ..reports.markup import to_csv
from ..resolvers import AnyResolver, Failure, NamedResolver, open_resolver
from ..resolvers.data_choice import choose_data
from ..scoring.causes import Errors
from .answers import Answers, cluster_task, compare_answers
from .arguments import AnyPath, Arguments, as_path
from .outcome import Outcome

log = logging.getLogger(__name__)

PAGE, SHEET = "errors.html", "errors.csv"


@dataclass(frozen=True, repr=False)
class ErrorAnalysis(Outcome):
    """The errors of one system, or of two side by side. Each mapping is by the system's name.

    Attributes:
        failures: the documents that a resolver failed on. They are left out for both systems.
    """

    COLUMNS = ErrorRow._fields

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

    def rows(self) -> list[dict[str, Any]]:
        """A row for each error, with its context, as in errors.csv."""
        return list(self.comparison.records())

    def to_html(self) -> str:
        """The self-contained page."""
        return render_errors(self.comparison)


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
    out: AnyPath | None = None,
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
    arguments, out = Arguments(errors, locals()), as_path(out)
    if not out:
        arguments.refuse("overwrite", "needs --out")
    if not perturbation:
        arguments.refuse("seed", "needs --perturbation")
    specs = [resolver] if other is None else [resolver, other]
    files = {side: path for side, spec in enumerate(specs) if (path := _file_of_answers(spec))}
    fields = [response_field] if isinstance(response_field, str) else response_field
    if len(fields) > len(files):
        raise AdvcorefError("Give --response-field once, or once for each file of answers.")
    for file in files.values():
        if perturbation:
            raise AdvcorefError(f"{file} holds answers, and none to changed text. Give a resolver.")
        if data is None and len(files) == len(specs):
            raise AdvcorefError(f"{file} holds answers. Give their key as --data.")
    change = parse_perturbation(perturbation) if perturbation else None
    paths = [out / name for name in (PAGE, SHEET)] if out else []
    output = reserve("errors", paths, overwrite=overwrite, inputs=[specs, data, perturbation])

    with ExitStack() as stack:
        sources = [
            files.get(side) or stack.enter_context(open_resolver(spec, timeout=timeout, device=device))
            for side, spec in enumerate(specs)
        ]
        resolvers = [source for source in sources if isinstance(source, NamedResolver)]
        corpus = choose_data(data, split, resolvers, language)
        task = cluster_task(request := Request(corpus, split, singletons))
        test = clean = task.prepare(request)
        texts = change.apply(clean.documents, seed, corpus.language) if change else None
        if texts:
            test = task.perturbed(request, clean, texts)
        if texts and other is None:
            tests = {"clean": clean, "changed": test}
            answers = [Answers.ask(resolvers[0], test)._replace(name=name) for name, test in tests.items()]
        else:
            texts, field = None, cycle(fields)
            answers = [
                Answers.read(source, next(field, None), request)
                if isinstance(source, Path)
                else Answers.ask(source, test)
                for source in sources
            ]
    title = f"{' and '.join(source.name for source in sources)} on {corpus.name}"
    title += f", {corpus.split_name(split)}" * corpus.is_split + (f", under {change.name}" if change else "")
    comparison = compare_answers(title, answers, request, texts)
    failures = [failure for opened in resolvers for failure in opened.failures]
    if failures:
        left_out = len(answers[0].documents) - len(comparison.systems[0].diagnoses)
        caveat = f"{left_out:,} document(s) are left out, since a resolver failed on them. {failures[0]}"
        log.warning("%s", caveat)
        comparison = replace(comparison, caveats=[*comparison.caveats, caveat])
    analysis = ErrorAnalysis(comparison, task, failures)
    if paths:
        page, sheet = analysis.to_html(), to_csv(analysis.rows(), ErrorRow._fields)
        with output.writing():
            write_text(paths[0], page)
            write_text(paths[1], sheet)
    return analysis


def response_errors(
    key: str, split: str | None, response: Path, singletons: bool, field: str | None
) -> ErrorAnalysis:
    """`errors`, for a key and a response that are read as `advcoref score` reads them."""
    corpus = open_unrepaired(key) if split is None and Path(key).exists() else open_test_data(key)
    request, title = Request(corpus, split or "test", singletons), f"{response.name} against {Path(key).name}"
    comparison = compare_answers(title, [Answers.read(response, field, request)], request)
    return ErrorAnalysis(comparison, cluster_task(request))


def _file_of_answers(spec: object) -> Path | None:
    if isinstance(spec, str | PathLike) and os.path.isfile(spec) and holds_documents(Path(spec)):  # noqa: PTH113
        return Path(spec)
    return None
