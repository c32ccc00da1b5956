from dataclasses import dataclass
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from advcoref import BoundedAdversary, Probe
from advcoref.core.settings import Amount, Size


@dataclass(frozen=True)
class PgdSpan(BoundedAdversary):
    """Several gradient steps on the span vectors, each projected back within eps (Madry et al., 2018).

    The steps together travel `reach` times eps, so a single step is FGSM.
    """

    site = "spans"

    steps: Size = 3
    reach: Annotated[Amount, Field(ge=1)] = 1.5

    def perturb(self, probe: Probe) -> Tensor:
        delta = torch.zeros_like(probe.values)
        for step in range(self.steps):
            gradient = probe.gradient(delta if step else None)  # the clean pass gives the first one cheaply
            delta = self.project(delta + self.reach / self.steps * self.resize(gradient, probe), probe)
        return delta


@dataclass(frozen=True)
class Pgd(PgdSpan):
    """Several projected gradient steps at any site, such as layer6."""

    site: str = "spans"  # type: ignore[misc]  # here a setting
