from dataclasses import dataclass
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from advcoref import BoundedAdversary, Probe
from advcoref.core.settings import Size


@dataclass(frozen=True)
class Vat(BoundedAdversary):
    """The label-free step on span vectors that most changes the links (Miyato et al., 2017).

    The antecedent distribution's divergence has no gradient at the clean point, so power iteration finds the
    direction: from a random start, it takes the gradient a short way out, at `xi` times eps.
    """

    site = "spans"
    loss = "kl"

    iterations: Size = 1
    xi: Annotated[float, Field(gt=0, le=1)] = 0.1

    def perturb(self, probe: Probe) -> Tensor:
        direction = torch.empty_like(probe.values).normal_(generator=probe.generator)
        for _ in range(self.iterations):
            direction = probe.gradient(self.xi * self.resize(direction, probe))
        return self.resize(direction, probe)
