from dataclasses import dataclass

import torch
from torch import Tensor

from advcoref.adversarial.contract import BoundedAdversary, Probe


@dataclass(frozen=True)
class Vat(BoundedAdversary):
    """The label-free step on span vectors that most changes the links (Miyato et al., 2017).

    The antecedent distribution's divergence has no gradient at the clean point, so power iteration finds the
    direction: from a random start, it takes the gradient a short way out, at `xi` times eps.
    """

    site = "spans"
    loss = "kl"

    iterations: int = 1
    xi: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.iterations < 1:
            raise ValueError(f"iterations must be at least 1, not {self.iterations}")
        if not 0 < self.xi <= 1:
            raise ValueError(f"xi must be above 0 and at most 1, not {self.xi}")

    def perturb(self, probe: Probe) -> Tensor:
        direction = torch.empty_like(probe.values).normal_(generator=probe.generator)
        for _ in range(self.iterations):
            direction = probe.gradient(self.xi * self.resize(direction, probe))
        return self.resize(direction, probe)
