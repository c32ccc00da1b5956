from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...core.document import Document
from ...core.edits import Edit
from ...leakage import Renamer
from ...leakage.orthography import key
from ...leakage.pools import PoolSplit
from ...leakage.variants import TrainingRenamer
from ..contract import Changed, Perturbation, effective


@dataclass(frozen=True)
class Rename(Perturbation):
    """New names for people and places, drawn as for No Leakage."""

    family, language = "names", "en"
    part: PoolSplit = "evaluation"

    def apply(self, documents: Sequence[Document], seed: int) -> list[Changed]:
        kind = TrainingRenamer if self.part == "training" else Renamer
        renamed = kind(documents, (), scope="all").rename(seed, reuse_names=True).documents
        changed = []
        for number, (old, new) in enumerate(zip(documents, renamed, strict=True)):
            pairs = enumerate(zip(old.words, new.words, strict=True))
            edits = effective(
                old, (Edit.replace(at, after, group=key(before)) for at, (before, after) in pairs)
            )
            changed.append(replace(Changed.edited(number, old, edits), document=new))  # with its speakers
        return changed
