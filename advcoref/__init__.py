"""Train coreference models adversarially, and measure whether they generalise.

The names below are the public interface. Each loads on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .adversarial.contract import Adversary, BoundedAdversary
    from .adversarial.probe import Probe
    from .adversarial.step import adversarial_loss
    from .api.ablation import ablate
    from .api.errors import errors
    from .api.evaluation import evaluate
    from .api.perturbation import perturb
    from .api.stress_test import stress
    from .api.training import ensemble, train
    from .core.document import Document, Span
    from .core.edits import Edit
    from .core.errors import AdvcorefError
    from .loader import load_corpus, to_documents
    from .model.coref import CorefModel
    from .network.batch import Spans
    from .network.config import CorefConfig
    from .network.contract import Network
    from .network.losses import LinkScores
    from .perturbations.contract import Perturbation, RatedPerturbation
    from .prediction.prediction import Mention, Prediction
    from .resolvers.contract import ResolverPlugin

_NAMES = {
    ".adversarial.contract": ("Adversary", "BoundedAdversary"),
    ".adversarial.probe": ("Probe",),
    ".adversarial.step": ("adversarial_loss",),
    ".network.batch": ("Spans",),
    ".network.contract": ("Network",),
    ".network.losses": ("LinkScores",),
    ".api.ablation": ("ablate",),
    ".api.evaluation": ("evaluate",),
    ".api.perturbation": ("perturb",),
    ".api.stress_test": ("stress",),
    ".api.errors": ("errors",),
    ".api.training": ("ensemble", "train"),
    ".core.document": ("Document", "Span"),
    ".core.edits": ("Edit",),
    ".core.errors": ("AdvcorefError",),
    ".loader": ("load_corpus", "to_documents"),
    ".model.coref": ("CorefModel",),
    ".prediction.prediction": ("Mention", "Prediction"),
    ".network.config": ("CorefConfig",),
    ".perturbations.contract": ("Perturbation", "RatedPerturbation"),
    ".resolvers.contract": ("ResolverPlugin",),
}
__all__ = [
    "AdvcorefError",
    "Adversary",
    "BoundedAdversary",
    "CorefConfig",
    "CorefModel",
    "Document",
    "Edit",
    "LinkScores",
    "Mention",
    "Network",
    "Perturbation",
    "Prediction",
    "Probe",
    "RatedPerturbation",
    "ResolverPlugin",
    "Span",
    "Spans",
    "ablate",
    "adversarial_loss",
    "ensemble",
    "errors",
    "evaluate",
    "load_corpus",
    "perturb",
    "stress",
    "to_documents",
    "train",
]


def __getattr__(name: str) -> Any:
    for module, names in _NAMES.items():
        if name in names:
            return getattr(import_module(module, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
