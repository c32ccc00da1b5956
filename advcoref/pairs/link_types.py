"""Link types as classes. They are only ever what is predicted, and no feature reads them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..scoring.ratios import score
from .mentions import Ints, Mentions


def anaphor_types(mentions: Mentions) -> tuple[tuple[str, ...], Ints]:
    """The types, and each mention's: its position among them, counted from 1, or 0 if it has no typed link.

    ANCOR links a mention to the first of its chain, so the type is taken to be the anaphor's.
    """
    types = {
        (number, link.anaphor): link.type
        for number, document in enumerate(mentions.documents)
        for link in document.links
    }
    if not types:
        raise AdvcorefError("The training documents have no typed links. ANCOR has them.")
    names = tuple(sorted(set(types.values())))
    classes = {anaphor: names.index(name) + 1 for anaphor, name in types.items()}
    anaphors = zip(mentions["document"].tolist(), mentions.spans, strict=True)
    return names, np.array([classes.get(anaphor, 0) for anaphor in anaphors], dtype=np.int64)


def score_link_types(key: Sequence[Document], response: Sequence[Document]) -> dict[str, Any]:
    """A link is correct if its ends share a gold chain and its type is the anaphor's gold type."""
    gold: Counter[str] = Counter()
    predicted: Counter[str] = Counter()
    correct: Counter[str] = Counter()
    for truth, answer in zip(key, response, strict=True):
        types = {link.anaphor: link.type for link in truth.links}
        chains = {span: index for index, cluster in enumerate(truth.clusters) for span in cluster}
        gold.update(types.values())
        for anaphor, antecedent, name in answer.links:
            predicted[name] += 1
            correct[name] += types.get(anaphor) == name and chains.get(antecedent, -1) == chains.get(anaphor)
    return {
        name: {
            **score(*np.array([correct[name], gold[name], correct[name], predicted[name]])).to_json(),
            "links": gold[name],
        }
        for name in sorted(gold | predicted)
    }
