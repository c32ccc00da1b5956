from dataclasses import dataclass

import torch
from torch import Tensor

from advcoref import BoundedAdversary, Probe


@dataclass(frozen=True)
class Noise(BoundedAdversary):
    """A random direction of size eps: the control for a gradient adversary at the same site."""

    site: str = "spans"  # type: ignore[misc]  # a setting here, so that one control serves every site

    def perturb(self, probe: Probe) -> Tensor:
        return self.resize(torch.empty_like(probe.values).normal_(generator=probe.generator), probe)
