"""What the results of the commands' functions have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..core.tables import Block
from ..reports.html import render_fragment
from ..reports.markup import to_markdown

if TYPE_CHECKING:
    from pandas import DataFrame


class Outcome(ABC):
    """Shows as its command's tables, in a notebook or when printed. A dataclass needs `repr=False`."""

    @abstractmethod
    def blocks(self) -> Sequence[Block]:
        """The tables and paragraphs that the command prints."""

    @abstractmethod
    def to_pandas(self) -> "DataFrame":
        """The figures as numbers, with a row for each thing measured."""

    def __repr__(self) -> str:
        return to_markdown(self.blocks())

    def _repr_html_(self) -> str:
        return render_fragment(self.blocks())
