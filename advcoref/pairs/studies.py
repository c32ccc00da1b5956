"""Many experiments on one task: the slides' table, forward feature selection and cross-validation."""

import logging
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from ..core.document import Document
from ..core.errors import AdvcorefError, unknown
from ..data.corpus import Corpus
from .features import FEATURE_SETS, NEW, choose_features
from .splits import Example, PairData, make_pair_data
from .system import Setting, System, f1_only, predict, score_predictions, train

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]
WITHOUT_NEW = " without NEW"


def has_new(data: PairData) -> bool:
    return bool(data.train.mentions["new"].any())


def grid_feature_sets(data: PairData, spec: str | None, *, new: bool) -> dict[str, tuple[str, ...]]:
    """The named sets, or just `spec`. Those that hold NEW come a second time without it."""
    sets = {}
    for name in FEATURE_SETS if spec is None else [spec]:
        features = choose_features(name)
        gives_away = has_new(data) and not set(NEW).isdisjoint(features)
        if new or not gives_away:
            sets[name] = features
        if gives_away and (rest := choose_features(name, new=False)):
            sets[name + WITHOUT_NEW] = rest
    return sets


def run_grid(
    data: PairData,
    base: Setting,
    axes: tuple[Mapping[str, tuple[str, ...]], Sequence[str], Sequence[str]],
    progress: Progress,
) -> tuple[list[dict[str, Any]], System]:
    """Test F1 for each feature set, training set and learner in `axes`, and the best system on dev."""
    feature_sets, sizes, learners = axes
    combinations = list(product(feature_sets, sizes, learners))
    cells, systems = [], []
    for done, (name, size, learner) in enumerate(combinations, 1):
        system = train(data, replace(base, features=feature_sets[name], size=size, learner=learner))
        figures = f1_only(score_predictions(data.test.key, predict(data, system)))
        cells.append({**system.to_json(), "features": name, **figures})
        systems.append(system)
        log.info(
            "%d/%d  %s, %s, %s: %.2f on dev", done, len(combinations), name, size, learner, system.dev_f1
        )
        progress(done, len(combinations))
    return cells, max(systems, key=lambda system: system.dev_f1)


def select_features(data: PairData, setting: Setting, most: int, progress: Progress) -> list[System]:
    """Add the feature that most raises CoNLL F1 on dev, until none does. Gives the system after each step."""
    steps: list[System] = []
    done, total = 0, sum(range(len(setting.features), 0, -1)[:most])
    for _ in setting.features[:most]:
        chosen, trials = steps[-1].setting.features if steps else (), []
        for name in setting.features:
            if name not in chosen:
                trials.append(train(data, replace(setting, features=(*chosen, name))))
                progress(done := done + 1, total)
        best = max(trials, key=lambda system: system.dev_f1)
        if steps and best.dev_f1 <= steps[-1].dev_f1:
            break
        steps.append(best)
        log.info("Added %s: %.2f on dev", best.setting.features[-1], best.dev_f1)
    return steps


def sub_corpus(corpus: Corpus, name: str, folds: int) -> list[Document]:
    """The documents of one genre, from every split."""
    documents = [document for split in corpus.splits for document in corpus.documents(split)]
    chosen = [document for document in documents if name == "all" or document.genre == name]
    if not chosen:
        raise unknown(
            "sub-corpus", name, {"all", *(document.genre for document in documents if document.genre)}
        )
    if len(chosen) < folds:
        raise AdvcorefError(f"{name} has {len(chosen)} document(s), too few for {folds} folds.")
    return chosen


def fold_data(
    corpus: Corpus, examples: Sequence[Example], folds: int, window: int | None, seed: int
) -> Iterator[PairData]:
    """Each fold is the test set once. The next one is then dev, and the rest are train."""
    shuffled = random.Random(seed).sample(examples, len(examples))
    parts = [shuffled[fold::folds] for fold in range(folds)]
    for fold in range(folds):
        test, dev, *rest = parts[fold:] + parts[:fold]
        yield make_pair_data(corpus, [[example for part in rest for example in part], dev, test], window)
