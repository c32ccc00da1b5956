from dataclasses import dataclass
from typing import ClassVar

from torch import Tensor

from advcoref.adversarial.contract import BoundedAdversary, Probe, Site


@dataclass(frozen=True)
class FgsmSpan(BoundedAdversary):
    """One gradient step on the span vectors (Subramanian and Roth, 2019)."""

    site: ClassVar[Site] = "spans"

    def perturb(self, probe: Probe) -> Tensor:
        return self.resize(probe.gradient(), probe)  # eps * gradient / |gradient|
