"""Train coreference models adversarially, and measure whether they generalise.

The names below are the public interface. Each loads on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .adversary import Adversary, BoundedAdversary, Probe
    from .document import Document, Span
    from .edits import Edit
    from .errors import AdvcorefError
    from .loader import load_corpus, to_documents
    from .model.coref import CorefModel
    from .model.prediction import Mention, Prediction
    from .network.config import CorefConfig
    from .perturbation import Perturbation, RatedPerturbation

_NAMES = {
    ".adversary": ("Adversary", "BoundedAdversary", "Probe"),
    ".document": ("Document", "Span"),
    ".edits": ("Edit",),
    ".errors": ("AdvcorefError",),
    ".loader": ("load_corpus", "to_documents"),
    ".model.coref": ("CorefModel",),
    ".model.prediction": ("Mention", "Prediction"),
    ".network.config": ("CorefConfig",),
    ".perturbation": ("Perturbation", "RatedPerturbation"),
}
__all__ = [
    "AdvcorefError",
    "Adversary",
    "BoundedAdversary",
    "CorefConfig",
    "CorefModel",
    "Document",
    "Edit",
    "Mention",
    "Perturbation",
    "Prediction",
    "Probe",
    "RatedPerturbation",
    "Span",
    "load_corpus",
    "to_documents",
]


def __getattr__(name: str) -> Any:
    for module, names in _NAMES.items():
        if name in names:
            return getattr(import_module(module, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
