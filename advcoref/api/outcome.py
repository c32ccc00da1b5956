"""What the results of the commands' functions have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from ..core.tables import Block
from ..reports.html import render_fragment
from ..reports.markup import to_markdown

if TYPE_CHECKING:
    from pandas import DataFrame


class Outcome(ABC):
    """Shows as its command's tables, in a notebook or when printed. A dataclass needs `repr=False`."""

    COLUMNS: ClassVar[Sequence[str]] = ()  # those of `to_pandas()` when there are no rows

    @abstractmethod
    def blocks(self) -> Sequence[Block]:
        """The tables and paragraphs that the command prints."""

    @abstractmethod
    def rows(self) -> Iterable[Mapping[str, Any]]:
        """The figures as numbers, with a row for each thing measured."""

    def to_pandas(self) -> "DataFrame":
        """The `rows`. Nested scores become flat columns, such as `muc_f1`."""
        from pandas import DataFrame, json_normalize  # slow to import, and no command needs it

        rows = list(self.rows())
        return json_normalize(rows, sep="_") if rows else DataFrame(columns=list(self.COLUMNS))

    def __repr__(self) -> str:
        return to_markdown(self.blocks())

    def _repr_html_(self) -> str:
        return render_fragment(self.blocks())
