"""Train coreference models adversarially, and measure whether they generalise.

The names below are the public interface. Each loads on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .adversary import Adversary, BoundedAdversary, Probe
    from .document import Document, Span
    from .errors import AdvcorefError
    from .loader import load_corpus, to_documents
    from .model.config import CorefConfig
    from .model.coref import CorefModel
    from .model.prediction import Mention, Prediction

_HOMES = {
    "AdvcorefError": ".errors",
    "Adversary": ".adversary",
    "BoundedAdversary": ".adversary",
    "CorefConfig": ".model.config",
    "CorefModel": ".model.coref",
    "Document": ".document",
    "Mention": ".model.prediction",
    "Prediction": ".model.prediction",
    "Probe": ".adversary",
    "Span": ".document",
    "load_corpus": ".loader",
    "to_documents": ".loader",
}
__all__ = [
    "AdvcorefError",
    "Adversary",
    "BoundedAdversary",
    "CorefConfig",
    "CorefModel",
    "Document",
    "Mention",
    "Prediction",
    "Probe",
    "Span",
    "load_corpus",
    "to_documents",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
