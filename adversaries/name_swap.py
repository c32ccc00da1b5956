from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from advcoref.adversarial.contract import Adversary
from advcoref.core.document import Document


@dataclass(frozen=True)
class NameSwap(Adversary):
    """Renames people and places in the training text, with names that No Leakage and GAP never use.

    In each epoch a document is, with probability `share`, one of its `variants` renamed copies. The copies
    don't depend on the run's seed, so their encoder features are computed once for all runs.
    """

    variants: int = 3
    share: float = 0.5

    def __post_init__(self) -> None:
        if self.variants < 1:
            raise ValueError(f"variants must be at least 1, not {self.variants}")
        if not 0 <= self.share <= 1:
            raise ValueError(f"share must lie between 0 and 1, not {self.share}")

    def rewrite(self, train: Sequence[Document], *, seed: int, epoch: int) -> Sequence[Document]:
        copies = renamed_copies(tuple(train), self.variants)
        random = Random(f"{seed} {epoch}")
        return [
            random.choice(copies)[number] if random.random() < self.share else document
            for number, document in enumerate(train)
        ]


@lru_cache(maxsize=1)  # asked for again in every epoch
def renamed_copies(train: tuple[Document, ...], count: int) -> list[list[Document]]:
    from advcoref.perturbations.builtin.rename import Rename  # listing the adversaries needn't load it

    return [copy.documents for copy in Rename(part="training").copies(train, range(count))]
