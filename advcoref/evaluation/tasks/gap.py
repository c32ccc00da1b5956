"""GAP: does the pronoun refer to A, and to B? F1 overall and by gender."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, ClassVar

import numpy as np

from ...core.errors import AdvcorefError
from ...core.tables import Block, Table, figure
from ...data.corpus import Corpus
from ...data.formats.gap import GapExample
from ...scoring.gap import GENDERS, WIDTH, Answers, GapTally, gap_scores, score_gap
from ...scoring.ratios import Floats, Score, divide
from ...scoring.significance import mcnemar
from ..task import ArmFigures, RenamedSet, Request, Scores, SuiteEntry
from .pronouns import PronounTask

GROUPS = {"masculine": "M", "feminine": "F", "overall": "O"}


class GapTask(PronounTask):
    kind = "gap"
    title = "Gender bias, in GAP's format"
    labels: ClassVar[Mapping[str, str]] = {name: f"{name.title()} F1" for name in ("overall", *GENDERS)}
    width = WIDTH
    legend = ("Bias is feminine F1 over masculine F1, so 1 is even.",)
    measures_gender_bias = True

    def tally(self, examples: Sequence[GapExample], answers: Answers) -> GapTally:
        if other := next((example for example in examples if example.gender not in GENDERS), None):
            raise AdvcorefError(
                f"GAP's figures are by gender, and {other.id} is neither masculine nor feminine."
            )
        return score_gap(examples, answers)

    def renamed(self, request: Request, copies: Iterable[Any]) -> Iterable[RenamedSet]:
        return (RenamedSet(self.test_set(copy.examples, request.rule), copy.report) for copy in copies)

    def read_tally(self, stored: Mapping[str, Any]) -> GapTally:
        return GapTally.from_json(stored)

    def counts(self, tally: GapTally) -> Floats:
        return tally.counts

    def figures(self, totals: Floats) -> dict[str, Floats]:
        return {name: score.f1 for name, score in gap_scores(totals).items()}

    def headlines(self, totals: Floats) -> dict[str, Floats]:
        f1 = self.figures(totals)
        return {"F1": f1["overall"], "Bias": divide(f1["feminine"], f1["masculine"])}

    def scores(self, tally: GapTally) -> dict[str, Any]:
        return tally.scores()

    def floor(self, scores: Scores) -> dict[str, Any]:
        return {"always_true": scores["always_true"]}

    def further_tests(self, a: GapTally, b: GapTally) -> dict[str, Any]:
        genders = np.array(list(a.genders))
        groups = {"overall": genders == genders, **{name: genders == name[0] for name in GENDERS}}
        tests = {name: asdict(mcnemar(a.correct[rows], b.correct[rows])) for name, rows in groups.items()}
        return {"mcnemar": tests}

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
            heads = f", with heads from {scores['heads']}" if scores["heads"] else ""
            yield f"Answers by the {scores['rule']} rule{heads}."

    def suite(self, trained_on: Corpus) -> list[SuiteEntry]:
        name, title = ("starter-gap", "Starter GAP") if trained_on.is_starter else ("gap", "GAP")
        return [SuiteEntry("gap", title, name), SuiteEntry("gap_renamed", f"Renamed {title}", name, True)]

    def arm_tables(self, test_sets: Sequence[ArmFigures]) -> Iterator[Table]:
        """The paper's Table 4."""
        for figures in test_sets:
            about, genders = figures.test_set, zip(*map(figures.means, GENDERS), strict=True)
            bias = [
                feminine / masculine if masculine and feminine else None for masculine, feminine in genders
            ]
            floor = ("always TRUE", *(about["always_true"][name]["f1"] for name in GROUPS), None)
            unit = "examples" if about["corpus"] == "gap" else "model-labelled rows in GAP's format, not GAP"
            yield Table(
                f"F1 on {about['title']} ({about['size']:,} {unit})",
                ["Arm", *GROUPS.values(), "Bias"],
                [*zip(figures.arms, *map(figures.cells, GROUPS), bias, strict=True), floor],
            )
