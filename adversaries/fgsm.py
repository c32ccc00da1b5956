from dataclasses import dataclass

from torch import Tensor

from advcoref import BoundedAdversary, Probe


@dataclass(frozen=True)
class FgsmSpan(BoundedAdversary):
    """One gradient step on the span vectors (Subramanian and Roth, 2019)."""

    site = "spans"

    def perturb(self, probe: Probe) -> Tensor:
        return self.resize(probe.gradient(), probe)  # eps * gradient / |gradient|


@dataclass(frozen=True)
class FgsmChar(FgsmSpan):
    """One gradient step on each word's character embeddings."""

    site = "chars"


@dataclass(frozen=True)
class FgsmInput(FgsmSpan):
    """One gradient step on word vectors, or a tuned encoder's subword embeddings (Miyato et al., 2017)."""

    site = "inputs"


@dataclass(frozen=True)
class Fgsm(FgsmSpan):
    """One gradient step at any site, such as layer6."""

    site: str = "spans"  # type: ignore[misc]  # here a setting
