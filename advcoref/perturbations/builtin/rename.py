from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from ...core.document import Document
from ...core.edits import Edit
from ...data.formats.gap import GapExample
from ...leakage import GapRenamer, Renamer
from ...leakage.orthography import key
from ...leakage.pools import PoolSplit
from ..contract import Changed, Perturbation, effective
from ..shared.listed_names import rename_people


@dataclass(frozen=True)
class Rename(Perturbation):
    """New names for people and places, drawn as for No Leakage. Outside English, for people alone."""

    family, language = "names", "en"  # No Leakage's. Another language needs a list of names
    part: PoolSplit = "evaluation"

    def unsuited(self) -> str | None:
        return None if self.lists.names else super().unsuited()

    def edits(self, document: Document, random: Random) -> Iterable[Edit]:
        names = self.lists.names
        return rename_people(document, names, self.part, random) if names else super().edits(document, random)

    def copies(
        self, texts: Sequence[Any], seeds: Iterable[int], train: Sequence[Document] = (), **options: Any
    ) -> Iterator[Any]:
        """A `Renamed` for each seed, or for GAP's rows a `RenamedGap`. The rest is as for `Renamer`."""
        kind = GapRenamer if texts and isinstance(texts[0], GapExample) else Renamer
        options = {"part": self.part, "scope": "all", "reuse_names": True} | options
        yield from map(kind(texts, train, **options).rename, seeds)

    def apply(self, documents: Sequence[Document], seed: int) -> list[Changed]:
        if self.lists.names:
            return super().apply(documents, seed)
        (renamed,), changed = self.copies(documents, [seed]), []
        for number, (old, new) in enumerate(zip(documents, renamed.documents, strict=True)):
            pairs = enumerate(zip(old.words, new.words, strict=True))
            edits = effective(
                old, (Edit.replace(at, after, group=key(before)) for at, (before, after) in pairs)
            )
            changed.append(replace(Changed.edited(number, old, edits), document=new))  # with its speakers
        return changed
