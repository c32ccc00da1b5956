import math
from dataclasses import dataclass

import torch
from torch import Tensor

from advcoref.adversarial.contract import BoundedAdversary, Probe


@dataclass(frozen=True)
class PgdSpan(BoundedAdversary):
    """Several gradient steps on the span vectors, each projected back within eps (Madry et al., 2018).

    The steps together travel `reach` times eps, so a single step is FGSM.
    """

    site = "spans"

    steps: int = 3
    reach: float = 1.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.steps < 1:
            raise ValueError(f"steps must be at least 1, not {self.steps}")
        if not 1 <= self.reach < math.inf:
            raise ValueError(f"reach must be a number from 1 upward, not {self.reach}")

    def perturb(self, probe: Probe) -> Tensor:
        delta = torch.zeros_like(probe.values)
        for step in range(self.steps):
            gradient = probe.gradient(delta if step else None)  # the clean pass gives the first one cheaply
            delta = self.project(delta + self.reach / self.steps * self.resize(gradient, probe), probe)
        return delta
