"""GAP: does the pronoun refer to A, and to B? F1 overall and by gender."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any, ClassVar, get_args

import numpy as np

from ...data.corpus import Corpus
from ...data.formats.gap import GapExample, read_gap_answers, write_gap_answers
from ...document import Clusters, Document
from ...errors import AdvcorefError, unknown
from ...files import json_hash
from ...scoring.gap import GENDERS, WIDTH, Answers, GapTally, gap_scores, require_labels, score_gap
from ...scoring.ratios import Floats, Score
from ...scoring.significance import mcnemar
from ...tables import Block, Table, figure
from ...text.heads import find_heads
from ..gap_rules import GapRule, answer, make_snippet
from ..task import ArmFigures, RenamedSet, Renaming, Request, Scores, SuiteEntry, Task, TestSet

GROUPS = {"masculine": "M", "feminine": "F", "overall": "O"}


class GapTask(Task):
    kind = "gap"
    title = "Gender bias, in GAP's format"
    labels: ClassVar[Mapping[str, str]] = {name: f"{name.title()} F1" for name in ("overall", *GENDERS)}
    width = WIDTH
    unit = "examples"
    legend = ("Bias is feminine F1 over masculine F1, so 1 is even.",)
    options = ("rule",)
    measures_gender_bias = True

    def prepare(self, request: Request) -> TestSet:
        return self.test_set(request.corpus.gap_examples(request.split), request.rule)

    def test_set(self, examples: Sequence[GapExample], rule: GapRule) -> TestSet:
        """Tokenises the snippets, and parses them for the head rule."""
        if rule not in get_args(GapRule):
            raise unknown("GAP rule", rule, get_args(GapRule))
        require_labels(examples)
        snippets = list(map(make_snippet, examples))
        documents, names = [own.document for own in snippets], [(own.a, own.b) for own in snippets]
        trees, heads = find_heads(documents, spans=names) if rule == "head" else ([None] * len(names), None)

        def score(predicted: Sequence[Clusters]) -> tuple[GapTally, Answers]:
            answers = dict(
                zip((own.id for own in examples), map(answer, snippets, predicted, trees), strict=True)
            )
            return score_gap(examples, answers), answers

        data_hash, settings = json_hash(list(map(astuple, examples))), {} if heads else {"rule": rule}
        return TestSet(self, data_hash, documents, score, settings, {"rule": rule, "heads": heads})

    def renamer(self, request: Request, train: Sequence[Document], **options: Any) -> Renaming:
        from ...leakage import GapRenamer  # slow to import, and `score` has no use for it

        renamer = GapRenamer(request.corpus.gap_examples(request.split), train, **options)

        def rename(seed: int) -> RenamedSet:
            copy = renamer.rename(seed)
            return RenamedSet(self.test_set(copy.examples, request.rule), copy.report)

        return rename

    def score_file(self, request: Request, response: Path, field: str | None) -> GapTally:
        if not request.singletons:
            raise AdvcorefError("GAP has no clusters, so --no-singletons does not apply.")
        return score_gap(request.corpus.gap_examples(request.split), read_gap_answers(response, field))

    def write_predictions(self, predictions: Any, out: Path) -> None:
        write_gap_answers(predictions, out)

    def read_tally(self, stored: Mapping[str, Any]) -> GapTally:
        return GapTally.from_json(stored)

    def counts(self, tally: GapTally) -> Floats:
        return tally.counts

    def figures(self, totals: Floats) -> dict[str, Floats]:
        return {name: score.f1 for name, score in gap_scores(totals).items()}

    def scores(self, tally: GapTally) -> dict[str, Any]:
        return tally.scores()

    def floor(self, scores: Scores) -> dict[str, Any]:
        return {"always_true": scores["always_true"]}

    def further_tests(self, a: GapTally, b: GapTally) -> dict[str, Any]:
        genders = np.array(list(a.genders))
        groups = {"overall": genders == genders, **{name: genders == name[0] for name in GENDERS}}
        return {
            "mcnemar": {
                name: asdict(mcnemar(a.correct[rows], b.correct[rows])) for name, rows in groups.items()
            }
        }

    def row(self, scores: Scores) -> dict[str, tuple[str, float | None]]:
        return {
            **{f"{name}_f1": (label, scores[name]["f1"]) for name, label in self.labels.items()},
            "bias": ("Bias", scores["bias"]),
            "always_true_f1": ("F1 of always TRUE", scores["always_true"]["overall"]["f1"]),
        }

    def show(self, scores: Scores, title: str) -> Iterator[Block]:
        rows = (
            (name.title(), *map(scores[name].get, Score._fields), scores["always_true"][name]["f1"])
            for name in GROUPS
        )
        yield Table(title, ("Pronouns", "Precision", "Recall", "F1", "F1 of always TRUE"), rows)
        bias = figure(scores["bias"]).text
        yield f"Bias (feminine F1 / masculine F1): {bias}, on {scores['examples']:,} examples."
        if "rule" in scores:
            yield f"Answers by the {scores['rule']} rule" + (
                f", with heads from {scores['heads']}." if scores["heads"] else "."
            )

    def suite(self, trained_on: Corpus) -> list[SuiteEntry]:
        name, title = ("starter-gap", "Starter GAP") if trained_on.source == "starter" else ("gap", "GAP")
        return [SuiteEntry("gap", title, name), SuiteEntry("gap_renamed", f"Renamed {title}", name, True)]

    def arm_tables(self, test_sets: Sequence[ArmFigures]) -> Iterator[Table]:
        """The paper's Table 4."""
        for own in test_sets:
            about, genders = own.test_set, zip(*map(own.means, GENDERS), strict=True)
            bias = [
                feminine / masculine if masculine and feminine else None for masculine, feminine in genders
            ]
            floor = ("always TRUE", *(about["always_true"][name]["f1"] for name in GROUPS), None)
            unit = "examples" if about["corpus"] == "gap" else "model-labelled rows in GAP's format, not GAP"
            yield Table(
                f"F1 on {about['title']} ({about['size']:,} {unit})",
                ["Arm", *GROUPS.values(), "Bias"],
                [*zip(own.arms, *map(own.cells, GROUPS), bias, strict=True), floor],
            )
