"""The base of GAP and similar sets: does the pronoun refer to A, and to B?"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ...core.document import Clusters
from ...core.errors import AdvcorefError, unknown
from ...core.files import json_hash
from ...data.formats.gap import GapExample, write_gap_answers
from ...data.formats.gap_answers import read_gap_answers
from ...scoring.gap import Answers, require_labels, score_gap
from ...scoring.ratios import Booleans
from ...text.heads import find_heads
from ..gap_rules import GapRule, answer, make_snippet
from ..task import Request, Scores, Tally, Task, TestSet
from .counted import CountedTask, CountTally


class PronounTask(Task):
    unit = "examples"
    has_chains = False
    options = ("rule",)

    @abstractmethod
    def tally(self, examples: Sequence[GapExample], answers: Answers) -> Tally: ...

    def item(self, example: GapExample) -> str:
        """Neighbouring examples of one item are sampled together."""
        return example.id

    def prepare(self, request: Request) -> TestSet:
        items = [list(item) for _, item in groupby(request.corpus.gap_examples(request.split), self.item)]
        words = [sum(len(example.text.split()) for example in item) for item in items]
        return self.test_set(list(chain.from_iterable(request.sample(items, words))), request.rule)

    def test_set(self, examples: Sequence[GapExample], rule: GapRule) -> TestSet:
        """Tokenises the snippets, and parses them for the head rule."""
        if rule not in get_args(GapRule):
            raise unknown("GAP rule", rule, get_args(GapRule))
        require_labels(examples)
        snippets = list(map(make_snippet, examples))
        documents = [snippet.document for snippet in snippets]
        names = [(snippet.a, snippet.b) for snippet in snippets]
        trees, heads = find_heads(documents, spans=names) if rule == "head" else ([None] * len(names), None)

        def score(predicted: Sequence[Clusters]) -> tuple[Tally, Answers]:
            decided = map(answer, snippets, predicted, trees)
            answers = dict(zip((row.id for row in examples), decided, strict=True))
            return self.tally(examples, answers), answers

        data_hash = json_hash([(*row.cells, *filter(None, [row.stated_gender])) for row in examples])
        settings = {} if heads else {"rule": rule}
        return TestSet(self, data_hash, documents, score, settings, {"rule": rule, "heads": heads})

    def score_file(self, request: Request, response: Path, field: str | None) -> Tally:
        if not request.singletons or request.match:
            raise AdvcorefError(
                f"GAP has no clusters, so --{'match' if request.match else 'no-singletons'} does not apply."
            )
        return self.tally(request.corpus.gap_examples(request.split), read_gap_answers(response, field))

    def write_predictions(self, predictions: Any, out: Path) -> None:
        write_gap_answers(predictions, out)


class CountedPronounTask(PronounTask, CountedTask):
    """For a set whose figures are all ratios of counts."""

    @abstractmethod
    def count(self, item: Sequence[GapExample], chosen: Booleans, right: Booleans) -> Iterable[float]:
        """One item's row of counts.

        Args:
            chosen: [examples, 2], whether A and B were answered TRUE.
            right: [examples], whether both answers are right. A missing one is wrong.
        """

    def floor(self, scores: Scores) -> dict[str, Any]:
        return {"chance": 50.0}

    def tally(self, examples: Sequence[GapExample], answers: Answers) -> CountTally:
        decisions = score_gap(examples, answers)
        items = [list(rows) for _, rows in groupby(range(len(examples)), lambda n: self.item(examples[n]))]
        chosen, right = decisions.chosen, np.asarray(decisions.correct.all(axis=1))
        counts = [list(self.count([examples[n] for n in rows], chosen[rows], right[rows])) for rows in items]
        return CountTally(np.array(counts, dtype=float), decisions.problems)
