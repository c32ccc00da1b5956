"""The experiments of `advcoref pairs`, each giving its figures and its predictions."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..core.document import Document
from ..data.corpus import Corpus
from .explain import explain
from .features import NEW
from .slides import HEADLINE, SLIDES
from .splits import Detector, PairData, describe, open_pair_data
from .studies import Progress, fold_data, grid_feature_sets, has_new, run_grid, select_features, sub_corpus
from .system import Setting, System, f1_only, predict, score_floor, score_predictions, train

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


class Report(NamedTuple):
    figures: dict[str, Any]  # the test scores, with how they came about under further keys
    predictions: list[Document]


@dataclass(frozen=True)
class Experiment:
    corpus: Corpus
    setting: Setting
    window: int | None = None  # None lets dev choose
    detector: Detector | None = None  # None for the gold mentions
    progress: Progress = lambda done, total: None

    def single(self, *, select: int | None = None, explained: bool = False) -> Report:
        """One system. With `select`, it uses at most that many features, which are chosen on dev."""
        data, source = open_pair_data(self.corpus, self.detector, self.window)
        details: dict[str, Any] = {}
        if select is None:
            system = train(data, self.setting)
        else:
            steps = select_features(data, self.setting, select, self.progress)
            details["selection"] = {step.setting.features[-1]: step.dev_f1 for step in steps}
            system = steps[-1]
        if explained:
            details["trees"] = [explain(data, system.setting)]
        return self._tested(data, system, source, details)

    def grid(self, spec: str | None, sizes: Sequence[str], learners: Sequence[str], *, new: bool) -> Report:
        """The slides' table. The report's own scores and predictions are those of the best cell on dev."""
        data, source = open_pair_data(self.corpus, self.detector, self.window)
        axes = grid_feature_sets(data, spec, new=new), sizes, learners
        cells, best = run_grid(data, self.setting, axes, self.progress)
        for cell in cells if self._like_the_slides else ():
            cell["slides"] = SLIDES.get((cell["learner"], cell["size"], cell["features"]))
        ends = dict.fromkeys((sizes[0], sizes[-1]))
        trees = [explain(data, replace(self.setting, size=size)) for size in ends]
        return self._tested(data, best, source, {"grid": cells, "trees": trees})

    def cross_validate(self, name: str, folds: int) -> Report:
        """Every document of a sub-corpus is predicted once, and all are scored together."""
        examples, source = describe(sub_corpus(self.corpus, name, folds), self.corpus.language, self.detector)
        key: list[Document] = []
        predictions, rows = [], []
        for data in fold_data(self.corpus, examples, folds, self.window, self.setting.seed):
            system = train(data, self.setting)
            predicted = predict(data, system)
            rows.append({**system.to_json(), **f1_only(score_predictions(data.test.key, predicted))})
            key += data.test.key
            predictions += predicted
            self.progress(len(rows), folds)
        _warn_of_new(data, self.setting)
        return self._report(key, predictions, source, {"sub_corpus": name, "folds": rows})

    @property
    def _like_the_slides(self) -> bool:
        return self.corpus.source == "ancor" and self.detector is None

    def _tested(self, data: PairData, system: System, source: str, details: dict[str, Any]) -> Report:
        _warn_of_new(data, system.setting)
        slides = {"slides": HEADLINE} if self._like_the_slides else {}
        details = {"system": system.to_json(), **slides, **details}
        return self._report(data.test.key, predict(data, system), source, details)

    def _report(
        self, key: Sequence[Document], predictions: list[Document], source: str, details: dict[str, Any]
    ) -> Report:
        figures = {
            "format_version": FORMAT_VERSION,
            "corpus": self.corpus.name,
            "gold_mentions": self.detector is None,
            "attributes": source,
            **score_predictions(key, predictions),
            "all_singletons": score_floor(key),
            **details,
        }
        return Report(figures, predictions)


def _warn_of_new(data: PairData, setting: Setting) -> None:
    if has_new(data) and not set(NEW).isdisjoint(setting.features):
        log.warning("NEW is a gold label that nearly says whether a mention has an antecedent. Try --no-new.")
