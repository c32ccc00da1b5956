from dataclasses import dataclass

from torch import Tensor

from advcoref import Adversary, Probe
from advcoref.core.settings import Amount


@dataclass(frozen=True)
class Awp(Adversary):
    """A gradient step on each matrix of the scorers, of gamma times its norm (Wu et al., 2020)."""

    site = "spans"

    gamma: Amount = 0.01

    def adversarial_loss(self, probe: Probe) -> Tensor:
        gradients = probe.weight_gradients()
        shifts = {
            name: self.gamma * weight.norm() * _unit(gradients[name])
            for name, weight in probe.weights.items()
            if weight.ndim > 1
        }
        return probe.loss(weights=shifts)


def _unit(gradient: Tensor) -> Tensor:
    length: Tensor = gradient.norm()
    return gradient / length.masked_fill(length == 0, 1)
