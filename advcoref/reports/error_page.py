"""The page of errors. Its texts are marked here, and errors.js shows one document at a time."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import accumulate, count
from typing import Any

from ..core.document import Document, Span
from ..core.errors import printable
from ..perturbations.contract import Changed
from ..perturbations.sets import changed_words
from ..scoring.causes import CAUSES, DISTANCES, FIRST, Diagnosis
from ..text.categories import KINDS
from .causes import GAINS_LEGEND, Comparison, ErrorRow, MentionId, summed
from .html import render_page
from .marking import Mark, marked_rows

NO_GENRE = "(none)"
LONGEST_QUOTE = 60  # characters


def render_errors(comparison: Comparison) -> str:
    """One self-contained page, which holds the documents' text."""
    systems, texts = comparison.systems, comparison.texts
    groups = [comparison.documents(side) for side in range(len(systems))]
    costs = {
        f"Cost to {system.name}": system.costs(group) for system, group in zip(systems, groups, strict=True)
    }
    if len(systems) > 1:
        loss = systems[1].gain_from(summed(systems[0].tally.counts, groups[0]), groups[1])
        costs = {f"Loss against {systems[0].name}": loss} | costs
    originals = [diagnosis.document for diagnosis in systems[0].diagnoses]
    is_one_text = all([originals[n].words for n in text.word_maps] == [text.document.words] for text in texts)
    documents = [
        {"costs": [round(float(cost[number]), 3) for cost in costs.values()]}
        | _document(comparison, text, [group[number] for group in groups], is_one_text)
        for number, text in enumerate(texts)
    ]
    golds = ["Gold"] if is_one_text else [f"Gold for {system.name}" for system in systems]
    script = files(__package__).joinpath("errors.js").read_text("utf-8")
    values = {
        "kind": "errors",
        "title": comparison.title,
        "facts": {"Documents": f"{len(originals):,}", "Words": f"{sum(len(d.words) for d in originals):,}"},
        "caveats": comparison.caveats,
        "tables": [comparison.scores_table(), comparison.gains_table()],
        "gains_legend": GAINS_LEGEND,
        "counts": comparison.count_blocks(),
        "systems": [system.name for system in systems],
        "views": [*(system.name for system in systems), *golds],
        "orders": list(costs),
        "filters": {
            "cause": CAUSES,
            "kind": {kind: kind.capitalize() for kind in KINDS},
            "genre": {genre: genre for genre in sorted({document["genre"] for document in documents})},
            "distance": {FIRST: "First of its chain"} | {band: f"{band} words" for band in DISTANCES},
        },
        "has_changes": not is_one_text,
        # In a script element only `</` and `<!--` are not text.
        "data": json.dumps(documents, ensure_ascii=False, separators=(",", ":"))
        .replace("</", r"<\/")
        .replace("<!", r"\u003c!"),
        "script": script,
        "script_hash": b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return render_page("errors", values)


def _document(
    comparison: Comparison, text: Changed, numbers: Sequence[Sequence[int]], is_one_text: bool
) -> dict[str, Any]:
    """One text: the rows of each system's answer and then of the gold, and the errors.

    `numbers` has each system's documents. The rows are the first system's sentences, so that they line up.
    """
    originals = {n: comparison.systems[0].diagnoses[n].document for n in numbers[0]}
    marker, answers, golds, errors = _Marker(), [], [], list[list[object]]()
    for side, system in enumerate(comparison.systems):
        diagnoses = [system.diagnoses[n] for n in numbers[side]]
        words = [word for diagnosis in diagnoses for word in diagnosis.document.words]
        offsets = accumulate((len(diagnosis.document.words) for diagnosis in diagnoses), initial=0)
        gold_marks, answer_marks, starts, changed = list[Mark](), list[Mark](), list[int](), set[int]()
        for n, diagnosis, offset in zip(numbers[side], diagnoses, offsets, strict=False):
            ids = comparison.ids[side][n]
            gold_marks += marker.gold(diagnosis, ids, offset)
            answer_marks += marker.answer(diagnosis, ids, offset)
            for error, row in zip(diagnosis.errors, comparison.rows[side][n], strict=True):
                facts = (row.cause, row.kind, error.distance_band, row.in_both, _explanation(row))
                errors.append([side, marker.name(ids[error.mention]), *facts])
            if not side:
                starts += [offset + span.start for span in originals[n].sentence_spans]
                changed |= {offset + at for at in changed_words(originals[n], text, n)}
        if side:
            starts, changed = _moved_rows(text, originals), _new_words(text, originals)
        answers.append(marked_rows(words, answer_marks, changed, starts or [0]))
        if not (side and is_one_text):
            golds.append(marked_rows(words, gold_marks, changed, starts or [0]))
    return {
        "key": printable(" + ".join(document.doc_key for document in originals.values())),
        "genre": printable(text.document.genre or NO_GENRE),
        "views": answers + golds,
        "errors": errors,  # each is its side, its mention, cause, kind, distance, in_both and explanation
    }


class _Marker:
    """Numbers one text's mentions and chains, so that the same one has the same number on both sides."""

    def __init__(self) -> None:
        self._names: dict[MentionId, int] = {}
        self._chains: dict[MentionId, int] = {}  # by their first mentions
        self._numbers = count(1)

    def name(self, mention: MentionId) -> int:
        return self._names.setdefault(mention, len(self._names))

    def gold(self, diagnosis: Diagnosis, ids: Mapping[Span, MentionId], offset: int) -> Iterator[Mark]:
        numbers = self._gold_numbers(diagnosis, ids)
        for span, chain in diagnosis.gold.items():
            yield Mark(_shifted(span, offset), f"data-m={self.name(ids[span])}", numbers[chain])

    def answer(self, diagnosis: Diagnosis, ids: Mapping[Span, MentionId], offset: int) -> Iterator[Mark]:
        """A cluster is numbered as the gold chain that it holds most of. Missed mentions show too."""
        gold_numbers, numbers = self._gold_numbers(diagnosis, ids), dict[int, int]()
        for chain, cluster in diagnosis.main_clusters().items():
            numbers.setdefault(cluster, gold_numbers[chain])
        for span, cluster in sorted(diagnosis.answer.items()):
            numbers[cluster] = numbers.get(cluster) or next(self._numbers)
            answered = diagnosis.wrong_bounds.get(span, span)
            yield Mark(_shifted(answered, offset), f"data-m={self.name(ids[span])}", numbers[cluster])
        for span in sorted(diagnosis.gold.keys() - diagnosis.answer):
            attributes = f"data-m={self.name(ids[span])} class=absent"
            yield Mark(_shifted(span, offset), attributes, gold_numbers[diagnosis.gold[span]])

    def _gold_numbers(self, diagnosis: Diagnosis, ids: Mapping[Span, MentionId]) -> dict[int, int]:
        numbers: dict[int, int] = {}
        for span, chain in sorted(diagnosis.gold.items()):
            if chain not in numbers:
                numbers[chain] = self._chains[ids[span]] = self._chains.get(ids[span]) or next(self._numbers)
        return numbers


def _shifted(span: Span, offset: int) -> Span:
    return Span(span.start + offset, span.end + offset)


def _moved_rows(text: Changed, originals: Mapping[int, Document]) -> list[int]:
    """Where the originals' sentences begin in `text`."""
    starts = [
        text.word_maps[n][span.start].start for n, old in originals.items() for span in old.sentence_spans
    ]
    return list(accumulate([0, *starts[1:]], max))


def _new_words(text: Changed, originals: Mapping[int, Document]) -> set[int]:
    """The words of `text` that were changed or inserted."""
    old = {at: originals[n].words[position] for at, (n, position) in text.sources().items()}
    return {at for at, word in enumerate(text.document.words) if old.get(at) != word}


def _explanation(row: ErrorRow) -> str:
    def quoted(words: str | None) -> str:
        if words is None:
            return "nothing"
        return f"“{printable(words[:LONGEST_QUOTE])}{'…' * (len(words) > LONGEST_QUOTE)}”"

    mention, gold, answered = map(quoted, (row.mention, row.gold_antecedent, row.answered_antecedent))
    in_gold = f"The gold links it to {gold}." if row.gold_antecedent else "It opens its gold chain."
    return {
        "missed": f"{mention} was not found. {in_gold}",
        "extra": f"{mention} is no gold mention. It was linked to {answered}.",
        "bounds": f"{mention} was found as {quoted(row.answered_as)}.",
    }.get(row.cause, f"{mention} was linked to {answered}. {in_gold}")
