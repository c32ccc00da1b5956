"""A loaded resolver: its answers are checked, and a document on which it fails gets an empty answer."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, redirect_stdout
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple, Self

from ..core.document import Clusters, Document
from ..core.edits import unlabelled
from ..core.errors import AdvcorefError, printable
from ..core.files import json_hash
from ..core.runs import Run
from ..data.corpus import Corpus
from ..data.faults import Faults, quoted
from ..data.formats.conllu_lines import without_labels
from ..data.formats.conllu_writing import render
from ..evaluation.benchmark import Resolver, resolve
from ..scoring.clusters import drop_singletons
from .exchange import question
from .isolation import Connection, Crash, Unusable, outcomes_of

if TYPE_CHECKING:
    from ..model.coref import CorefModel

FAILURES_BEFORE_CHECK = 5  # in a row. Then one easy document shows whether the resolver works at all
SECONDS_BETWEEN_SAVES = 10

Keep = Callable[[dict[str, Clusters]], None]  # takes answers by `NamedResolver.key`


class Failure(NamedTuple):
    """A document that got no answer. `cause` finishes the sentence "The resolver ..."."""

    doc_key: str
    cause: str

    def __str__(self) -> str:
        return f"On document {quoted(self.doc_key)} the resolver {self.cause}"


@dataclass(eq=False)
class NamedResolver:
    """A function from documents to their clusters. Close it, or use it in a `with` block.

    Attributes:
        name: the label in `NAME=spec`, or else the spec as typed.
        identity: a hash of its settings and files. None for stored predictions.
        timeout: the seconds that one call may take.
        model, run, corpus, language: an advcoref model, with its folder, training corpus and language.
        is_fully_identified: whether the same `identity` proves the same answers. That holds only for a model
            that was loaded from its folder here, and only then may the folder store its results.
        is_borrowed: whether `function` is the caller's, who closes it.
        note, sees_gold_mentions, sees_conllu, follows_corpus_on_singletons: as in `ResolverPlugin`.
        failures: grows by one whenever a call gives an empty answer for a document that failed.
    """

    name: str
    function: Resolver | Connection
    identity: str | None
    timeout: float | None = None
    model: "CorefModel | None" = None
    run: Run | None = None
    corpus: str | None = None
    language: str | None = None
    is_fully_identified: bool = False
    is_borrowed: bool = False
    note: str | None = None
    sees_gold_mentions: bool = False
    sees_conllu: bool = False
    follows_corpus_on_singletons: bool = False
    failures: list[Failure] = field(default_factory=list, init=False)
    _tested_on: Corpus | None = field(default=None, init=False)
    _causes: dict[str, str] = field(default_factory=dict, init=False)  # of failures, by `key`
    _shortest_answered: Document | None = field(default=None, init=False)
    _stopped: Unusable | None = field(default=None, init=False)

    def expect(self, corpus: Corpus) -> None:
        """Say which corpus the next documents come from, for a resolver that follows it on singletons."""
        self._tested_on = corpus

    def as_corpus_marks(self, clusters: Clusters) -> Clusters:
        """An answer, less its singletons if the resolver gives them only for a corpus that marks them."""
        is_kept = not self.follows_corpus_on_singletons or (self._tested_on and self._tested_on.singletons)
        return clusters if is_kept else drop_singletons(clusters)

    def __call__(self, documents: Sequence[Document], keep: Keep | None = None) -> Sequence[Clusters]:
        """Resolve the documents. A text that has failed once fails again without being asked.

        Args:
            documents: their labels are not shown to the resolver.
            keep: is given the real answers as they come, and never the empty answer of a failure.

        Returns:
            The clusters of each document.

        Raises:
            AdvcorefError: if the resolver fails on everything. Later calls then raise it at once.
        """
        if self.identity is None and not isinstance(self.function, Connection):
            return resolve(self.function, documents)
        keys = list(map(self.key, documents))
        new = {
            key: self.view(text) for key, text in zip(keys, documents, strict=True) if key not in self._causes
        }
        answers: dict[str, Clusters] = {}
        if new and not self._stopped:
            try:
                with redirect_stdout(sys.stderr):  # stdout is for results
                    answers = _saving(self._answers(new), keep)
            except Unusable as error:
                self._stopped = error
                self.close()
        if self._stopped:
            raise self._stopped
        for key, document in zip(keys, documents, strict=True):
            if key not in answers:
                self.failures.append(Failure(document.doc_key, self._causes[key]))
        return [self.as_corpus_marks(answers.get(key, ())) for key in keys]

    def view(self, document: Document) -> Document:
        """What the resolver is shown. Gold mentions come as clusters of one, so that no link shows."""
        bare = without_labels(document) if self.sees_conllu else unlabelled(document)
        if not self.sees_gold_mentions:
            return bare
        return replace(bare, clusters=tuple((span,) for span in document.mentions))

    def key(self, document: Document) -> str:
        """A hash of all that the resolver is shown of the document."""
        mentions = json.dumps(document.mentions) if self.sees_gold_mentions else ""
        lines = "".join(render([without_labels(document)], Faults())) if self.sees_conllu else ""
        return json_hash(question(document) + mentions + lines)[:24]

    def note_answered(self, document: Document) -> None:
        """Remember that it can answer this document, in case it starts to fail on others."""
        if self._shortest_answered is None or _length(document) < _length(self._shortest_answered):
            self._shortest_answered = self.view(document)

    def cause_of_failure(self, document: Document) -> str | None:
        return self._causes.get(self.key(document))

    def has_failed(self, document: Document) -> bool:
        return bool(self._causes) and self.key(self.view(document)) in self._causes

    @property
    def failure_summary(self) -> str:
        count = len(self.failures)
        return f"{self.name} failed on {count} document(s), scored as empty answers. {self.failures[0]}"

    def raise_failures(self) -> None:
        """Raise AdvcorefError if any document has failed, so that a lowered score cannot pass as sound."""
        if self.failures:
            raise AdvcorefError(self.failure_summary)

    def close(self) -> None:
        """End its process or its connection, if it has one."""
        if not self.is_borrowed and (close := getattr(self.function, "close", None)):
            close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _answers(self, documents: dict[str, Document]) -> Iterator[tuple[str, Clusters]]:
        in_a_row, failure = 0, None
        with closing(outcomes_of(self.function, list(documents.values()), self.timeout)) as outcomes:
            for (key, document), outcome in zip(documents.items(), outcomes, strict=True):
                if not isinstance(outcome, Crash):
                    in_a_row = 0
                    self.note_answered(document)
                    yield key, outcome
                    continue
                self._causes[key] = printable(str(outcome))
                in_a_row += 1
                failure = Failure(document.doc_key, self._causes[key])
                if in_a_row % FAILURES_BEFORE_CHECK == 0 and not self._still_works(list(documents.values())):
                    raise Unusable(f"{self.name} was stopped after {in_a_row} failures in a row. {failure}")
        if self._shortest_answered is None:
            raise Unusable(f"{self.name} failed on every document. {failure}")

    def _still_works(self, documents: Sequence[Document]) -> bool:
        easiest = self._shortest_answered or min(documents, key=_length)
        (outcome,) = outcomes_of(self.function, [easiest], self.timeout)
        if not isinstance(outcome, Crash):
            self.note_answered(easiest)
        return not isinstance(outcome, Crash)


def _saving(answers: Iterator[tuple[str, Clusters]], keep: Keep | None) -> dict[str, Clusters]:
    """All the answers. `keep` gets them in batches, even if an error or an interrupt ends the call."""
    if keep is None:
        return dict(answers)
    saved: dict[str, Clusters] = {}
    unsaved: dict[str, Clusters] = {}
    last_save = time.monotonic()
    try:
        for key, clusters in answers:
            saved[key] = unsaved[key] = clusters
            if time.monotonic() - last_save > SECONDS_BETWEEN_SAVES:
                keep(unsaved)
                unsaved, last_save = {}, time.monotonic()
    finally:
        if unsaved:
            keep(unsaved)
    return saved


def _length(document: Document) -> float:
    """An empty document counts as longest, since answering it proves nothing."""
    return len(document.words) or float("inf")
