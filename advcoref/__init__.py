"""Train coreference models adversarially, and measure whether they generalise.

The names below are the public interface. Each loads on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .document import Document, Span
    from .errors import AdvcorefError

_HOMES = {
    "AdvcorefError": ".errors",
    "Document": ".document",
    "Span": ".document",
}
__all__ = ["AdvcorefError", "Document", "Span"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
