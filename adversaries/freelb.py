from dataclasses import dataclass

import torch
from torch import Tensor

from advcoref import BoundedAdversary, Probe
from advcoref.core.settings import Amount, Share, Size


@dataclass(frozen=True)
class FreeLb(BoundedAdversary):
    """The mean loss over the steps of a projected ascent, under one dropout mask (Zhu et al., 2020).

    It starts at a random point `start` times eps away, and its steps together travel `reach` times eps.
    """

    site = "spans"

    steps: Size = 3
    reach: Amount = 1.5
    start: Share = 0.1

    def adversarial_loss(self, probe: Probe) -> Tensor:
        noise = torch.empty_like(probe.values).normal_(generator=probe.generator)
        deltas = [self.start * self.resize(noise, probe)]
        for _ in range(self.steps - 1):
            ascent = self.reach / self.steps * self.resize(probe.gradient(deltas[-1]), probe)
            deltas.append(self.project(deltas[-1] + ascent, probe))
        return torch.stack([probe.loss(delta, frozen=True) for delta in deltas]).mean()
