from dataclasses import dataclass

from .fgsm_span import FgsmSpan


@dataclass(frozen=True)
class FgsmChar(FgsmSpan):
    """One gradient step on each word's character embeddings."""

    site = "chars"
