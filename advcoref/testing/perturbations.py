"""The contract tests for a perturbation."""

import random
from collections.abc import Sequence

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..data.corpus import open_corpus
from ..perturbations.contract import Perturbation
from ..perturbations.sets import PerturbationSet, measure_change, parse_perturbation
from .rules import require


def check_perturbation(perturbation: str | Perturbation, documents: Sequence[Document] | None = None) -> None:
    """Raise AssertionError, saying what to mend, unless the perturbation keeps the contract.

    The edits must not overlap, every mention must survive, all draws must come from `random`, an empty text
    must be no trouble, and something must change.

    It cannot tell whether the labels are still true of the changed text. Judge that from its output.

    Args:
        perturbation: an instance, or anything that `--perturbation` takes.
        documents: texts that it changes. The default is the starter corpus, which is English.
    """
    if isinstance(perturbation, str):
        chosen = parse_perturbation(perturbation)
        require(
            parse_perturbation(chosen.spec).spec == chosen.spec,
            "Its settings must survive being written out.",
        )
    else:
        chosen = PerturbationSet(((type(perturbation).__name__, perturbation),))
    originals = list(documents or open_corpus("starter").documents("train"))
    passed, state = list(originals), random.getstate()
    try:
        changed = chosen.apply(passed, 0)
        chosen.apply([*passed, Document("empty", ()), Document("short", (("Hm",),))], 1)
        again = chosen.apply(passed, 0)
    except AdvcorefError as error:
        raise AssertionError(str(error)) from error
    require(passed == originals, "apply() must return a new list, and leave the one it is given alone.")
    require(
        again == changed and random.getstate() == state,
        "It must draw from its `random` alone, or two resolvers would meet different texts.",
    )
    require(
        measure_change(originals, changed)["changed_documents"],
        "It changed nothing, so nothing was tested. Give `documents` that it does change.",
    )
