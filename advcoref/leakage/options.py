"""What renaming documents and renaming GAP share: the settings, the pools and the report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..core.document import Document
from ..core.errors import AdvcorefError, unknown
from .gazetteer import Name, load_gazetteer
from .name_lists import load_name_lists
from .pools import NameSampler, NameType, NewNames, PoolSplit
from .training import SeenNames, TrainingSet, name_key, words_of_gap

POOLS = ("unseen", "seen")
SCOPES = ("mentions", "all")


@dataclass(frozen=True)
class RenamingOptions:
    pool: str = "unseen"
    scope: str = "mentions"
    geonames: Sequence[Path] | None = None
    gender_margin: float = 0.0
    part: PoolSplit = "evaluation"  # which part of each list the names come from
    reuse_names: bool = False  # a pool that runs out starts again in a later text

    def __post_init__(self) -> None:
        if self.pool not in POOLS:
            raise unknown("pool", self.pool, POOLS)
        if self.scope not in SCOPES:
            raise unknown("scope", self.scope, SCOPES)
        if not 0 <= self.gender_margin <= 0.5:
            raise AdvcorefError(f"The gender margin must lie between 0 and 0.5, not {self.gender_margin}.")


class Replacement(NamedTuple):
    """One occurrence of a name. It starts and ends at words, or in GAP at characters of the original."""

    doc_key: str
    start: int
    end: int
    type: str
    original: str
    replacement: str


class NamePools:
    """The pools for renaming some texts, whose words are `text_words`."""

    def __init__(self, train: Sequence[Document], text_words: frozenset[str], options: RenamingOptions):
        self._options = options
        self.gazetteer = load_gazetteer([Path(path) for path in options.geonames or ()])
        self.lists = load_name_lists()
        self.training = TrainingSet(train)
        self._names: Callable[[NameType], list[Name]]
        if options.pool == "seen":
            self.taken = frozenset[str]()
            self._names = SeenNames(self.training, self.lists, self.gazetteer)
        else:
            self.taken = self.training.words | text_words
            if options.part == "training":
                self.taken |= words_of_gap()
            self._names = NewNames(
                self.lists, self.gazetteer, self.taken, options.part, options.gender_margin
            )

    def sampler(self, seed: int) -> NameSampler:
        refill = self._options.reuse_names or self._options.pool == "seen"
        return NameSampler(self._names, seed, refill=refill)

    def report(self, seed: int, names: Sequence[tuple[Sequence[str], Sequence[str]]]) -> dict[str, Any]:
        """The settings and the leakage. `names` has each name that heads a mention, before and after."""
        renamed = [(old, new) for old, new in names if old != new]
        kept = [(old, new) for old, new in names if old == new]
        return {
            "seed": seed,
            "pool": self._options.pool,
            "scope": self._options.scope,
            "gender_margin": self._options.gender_margin,
            "leakage": self._leakage(names)
            | {"renamed": self._leakage(renamed), "kept": self._leakage(kept)},
            "training_documents": len(self.training.documents),
            "sources": [dict(source) for source in (*self.lists.sources, *self.gazetteer.sources)],
        }

    def _leakage(self, names: Sequence[tuple[Sequence[str], Sequence[str]]]) -> dict[str, Any]:
        def rate(side: int) -> float | None:
            leaked = sum(name_key(pair[side]) in self.training.names for pair in names)
            return 100 * leaked / len(names) if names and self.training.documents else None

        return {"names": len(names), "before": rate(0), "after": rate(1)}
