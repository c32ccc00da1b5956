from dataclasses import dataclass

from .fgsm_span import FgsmSpan


@dataclass(frozen=True)
class FgsmInput(FgsmSpan):
    """One gradient step on word vectors, or a tuned encoder's subword embeddings (Miyato et al., 2017)."""

    site = "inputs"
