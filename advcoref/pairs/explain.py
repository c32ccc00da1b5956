"""What a decision tree learnt: its top rules, and how much each feature matters to it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .features import NOMINAL
from .learners import indicator_names
from .splits import PairData
from .system import Setting, fit_classifier

DEPTH = 3


def explain(data: PairData, setting: Setting) -> dict[str, Any]:
    """Fit a tree to the setting's pairs and features. Importances are percentages of its information gain."""
    tree = fit_classifier(data, replace(setting, learner="tree", link_types=False))[0].estimator
    columns = indicator_names(setting.features)
    importances: Counter[str] = Counter()
    for (name, _), importance in zip(columns, tree.feature_importances_, strict=True):
        importances[name] += 100 * importance.item()
    return {
        "size": setting.size,
        "rules": list(_rules(tree.tree_, columns, 0, ())),
        "importances": dict(importances.most_common()),
    }


def _rules(
    tree: Any, columns: list[tuple[str, str | None]], node: int, tests: tuple[str, ...]
) -> Iterator[dict[str, Any]]:
    if len(tests) == DEPTH or tree.children_left[node] < 0:
        coreferent = 100 * float(tree.value[node, 0, 1])
        yield {"if": list(tests), "pairs": int(tree.n_node_samples[node]), "coreferent": coreferent}
        return
    name, value = columns[tree.feature[node]]
    if name in NOMINAL:
        others = [other for other in NOMINAL[name] if other != value]
        below = f"{name} is {others[0]}" if len(others) == 1 else f"{name} is not {value}"
        above = f"{name} is {value}"
    else:
        below, above = (f"{name} {sign} {tree.threshold[node]:.3g}" for sign in ("<=", ">"))
    yield from _rules(tree, columns, tree.children_left[node], (*tests, below))
    yield from _rules(tree, columns, tree.children_right[node], (*tests, above))
