from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...core.document import Document
from ...core.edits import Edit
from ...data.formats.gap import GapExample
from ...leakage import GapRenamer, Renamer
from ...leakage.orthography import key
from ...leakage.pools import PoolSplit
from ..contract import Changed, Perturbation, effective


@dataclass(frozen=True)
class Rename(Perturbation):
    """New names for people and places, drawn as for No Leakage."""

    family, language = "names", "en"
    part: PoolSplit = "evaluation"

    def copies(
        self, texts: Sequence[Any], seeds: Iterable[int], train: Sequence[Document] = (), **options: Any
    ) -> Iterator[Any]:
        """A `Renamed` for each seed, or for GAP's rows a `RenamedGap`. The rest is as for `Renamer`."""
        kind = GapRenamer if texts and isinstance(texts[0], GapExample) else Renamer
        options = {"part": self.part, "scope": "all", "reuse_names": True} | options
        yield from map(kind(texts, train, **options).rename, seeds)

    def apply(self, documents: Sequence[Document], seed: int) -> list[Changed]:
        (renamed,), changed = self.copies(documents, [seed]), []
        for number, (old, new) in enumerate(zip(documents, renamed.documents, strict=True)):
            pairs = enumerate(zip(old.words, new.words, strict=True))
            edits = effective(
                old, (Edit.replace(at, after, group=key(before)) for at, (before, after) in pairs)
            )
            changed.append(replace(Changed.edited(number, old, edits), document=new))  # with its speakers
        return changed
