"""Errors by cause: their tables, and a row for each error."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core.document import Span
from ..core.tables import Block, Table, change
from ..perturbations.contract import Changed
from ..scoring.causes import (
    CAUSES,
    DISTANCES,
    FIRST,
    Diagnosis,
    Errors,
    as_clusters,
    mending_gains,
    tally_errors,
    with_previous,
)
from ..scoring.clusters import METRICS, Tally, conll_f1, count_clusters
from ..scoring.ratios import Floats
from ..text.categories import KINDS

CONTEXT = 12  # words on each side of a mention
LEGEND = (
    "A mention with wrong bounds overlaps a gold one, and then stands for it. An entity in three parts is "
    "two splits, and three in one are two merges. Distance is in words, back to the chain's mention before."
)
GAINS_LEGEND = "Each gain is from mending that cause alone, so the gains do not add up to what is missing."

MentionId = tuple[int, Span]  # a document of the first system and a span of it; -1 for words that it lacks


class ErrorRow(NamedTuple):
    """A row of errors.csv."""

    system: str
    doc_key: str
    genre: str | None
    document_cost: float
    cause: str
    kind: str
    distance: int | None
    start: int
    end: int
    before: str
    mention: str
    after: str
    answered_as: str | None  # the answer's words, if their bounds are wrong
    gold_antecedent: str | None
    answered_antecedent: str | None
    in_both: bool | None  # whether the other system, or the other text, has the same error


@dataclass(frozen=True)
class System:
    """One resolver's answers on one text of the corpus, clean or changed, with their errors."""

    name: str
    diagnoses: Sequence[Diagnosis]
    tally: Tally
    marks_singletons: bool

    @cached_property
    def errors(self) -> Errors:
        return tally_errors(self.diagnoses)

    @cached_property
    def gains(self) -> dict[str, float]:
        return mending_gains(self.diagnoses, marks_singletons=self.marks_singletons)

    @cached_property
    def perfect_counts(self) -> Floats:
        key = [as_clusters(diagnosis.gold) for diagnosis in self.diagnoses]
        return count_clusters(key, key, singletons=True)

    def gain_from(self, counts: Floats, documents: Sequence[Sequence[int]]) -> Floats:
        """How far CoNLL F1 would rise if each group of documents alone had its row of `counts`."""
        totals = self.tally.counts.sum(axis=0)
        return conll_f1(totals - summed(self.tally.counts, documents) + counts) - conll_f1(totals)

    def costs(self, documents: Sequence[Sequence[int]]) -> Floats:
        """How far CoNLL F1 would rise if each group of documents alone were answered perfectly."""
        return self.gain_from(summed(self.perfect_counts, documents), documents)


@dataclass(frozen=True)
class Comparison:
    """One system, or two side by side.

    Attributes:
        texts: for each document of the last system, where the words of the first one's documents lie in it.
    """

    title: str
    systems: Sequence[System]
    texts: Sequence[Changed]
    caveats: Sequence[str] = ()

    def documents(self, side: int) -> list[list[int]]:
        """For each text, that system's documents in the text's order. A perturbation may join several."""
        if side == len(self.systems) - 1:
            return [[number] for number in range(len(self.texts))]
        maps = (text.word_maps for text in self.texts)
        return [sorted(words, key=lambda n: words[n][0].start if words[n] else 0) for words in maps]

    @cached_property
    def ids(self) -> list[list[dict[Span, MentionId]]]:
        """By system and document, a name for each mention that is the same in both systems."""
        first, *second = self.systems
        ids = [[{span: (n, span) for span in (*d.gold, *d.answer)} for n, d in enumerate(first.diagnoses)]]
        for system in second:
            ids.append([])
            for text, diagnosis in zip(self.texts, system.diagnoses, strict=True):
                moved = {text.move(n, span): name for n in text.word_maps for span, name in ids[0][n].items()}
                ids[1].append(
                    {span: moved.get(span, (-1, span)) for span in (*diagnosis.gold, *diagnosis.answer)}
                )
        return ids

    @cached_property
    def rows(self) -> list[list[list[ErrorRow]]]:
        """By system and document, a row for each of its diagnosis's errors."""
        made = [
            {
                (error.cause, ids[error.mention])
                for d, ids in zip(system.diagnoses, names, strict=True)
                for error in d.errors
            }
            for system, names in zip(self.systems, self.ids, strict=True)
        ]
        shared = made[0] & made[1] if len(made) > 1 else None
        return [
            [
                list(_rows(system.name, diagnosis, float(cost), ids, shared))
                for diagnosis, cost, ids in zip(
                    system.diagnoses, system.costs([[n] for n in range(len(names))]), names, strict=True
                )
            ]
            for system, names in zip(self.systems, self.ids, strict=True)
        ]

    def records(self) -> list[dict[str, Any]]:
        """Every error, system by system, with the costliest document first."""
        by_system = ((row for rows in documents for row in rows) for documents in self.rows)
        return [
            row._asdict() for rows in by_system for row in sorted(rows, key=lambda row: -row.document_cost)
        ]

    def gains_table(self) -> Table:
        header, cells = ["Cause"], [list[object]([label]) for label in (*CAUSES.values(), "All")]
        for system in self.systems:
            header += ["Errors", "Gain"] if len(self.systems) == 1 else [f"Errors, {system.name}", "Gain"]
            counts = [system.errors[cause]["total"] for cause in CAUSES]
            totals = (system.perfect_counts.sum(axis=0), system.tally.counts.sum(axis=0))
            gains = [*system.gains.values(), float(conll_f1(totals[0]) - conll_f1(totals[1]))]
            for row, count, gain in zip(cells, [*counts, sum(counts)], gains, strict=True):
                row += [count, change(gain)]
        return Table("What mending each cause would gain, in CoNLL F1", header, cells)

    def scores_table(self) -> Table:
        scores = [system.tally.scores() for system in self.systems]
        metrics = ("mentions", "muc", "bcubed", "ceafe", "lea")
        rows = [(METRICS[metric], *(score[metric]["f1"] for score in scores)) for metric in metrics]
        rows.append(("CoNLL", *(score["conll_f1"] for score in scores)))
        return Table("F1", ["Metric", *(system.name for system in self.systems)], rows)

    def count_blocks(self) -> list[Block]:
        return list(error_blocks({f"Errors of {system.name}": system.errors for system in self.systems}))


def error_blocks(errors: Mapping[str, Errors]) -> Iterator[Block]:
    """`errors` is by the title of each table."""
    columns = ("total", *KINDS, FIRST, *DISTANCES)
    for title, counts in errors.items():
        rows = ([label, *map(counts[cause].get, columns)] for cause, label in CAUSES.items())
        yield Table(title, ["Cause", *map(str.capitalize, columns)], rows)
    if errors:
        yield LEGEND


def summed(counts: Floats, groups: Sequence[Sequence[int]]) -> Floats:
    """A row for each group of rows."""
    return np.array([counts[list(group)].sum(axis=0) for group in groups])


def _rows(
    system: str,
    diagnosis: Diagnosis,
    cost: float,
    ids: Mapping[Span, MentionId],
    shared: set[tuple[str, MentionId]] | None,
) -> Iterator[ErrorRow]:
    document, bounds = diagnosis.document, diagnosis.wrong_bounds
    in_gold, in_answer = (dict(with_previous(chains)) for chains in (diagnosis.gold, diagnosis.answer))

    def text(span: Span | None) -> str | None:
        return None if span is None else document.text(span)

    for error in diagnosis.errors:
        start, end = span = error.mention
        answered = in_answer.get(span)
        yield ErrorRow(
            system,
            document.doc_key,
            document.genre,
            cost,
            error.cause,
            diagnosis.kinds[span],
            error.distance,
            start,
            end,
            before=" ".join(document.words[max(start - CONTEXT, 0) : start]),
            mention=document.text(span),
            after=" ".join(document.words[end + 1 : end + 1 + CONTEXT]),
            answered_as=text(bounds.get(span)),
            gold_antecedent=text(in_gold.get(span)),
            answered_antecedent=text(answered and bounds.get(answered, answered)),
            in_both=None if shared is None else (error.cause, ids[span]) in shared,
        )
