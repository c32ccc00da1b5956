"""The contract between an adversary and the trainer. `attack` uses the same one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

from ..core.document import Document

if TYPE_CHECKING:
    from torch import Tensor

    from .probe import Probe

Norm = Literal["row", "global", "sign"]


@dataclass(frozen=True)
class Adversary:
    """No adversary: ordinary training.

    A subclass rewrites the training text, or names a site and perturbs it, or both. Its fields are its
    settings. To refuse one, raise ValueError in `__post_init__`.

    What it must remember from step to step goes in `probe.state`. One that changes its own attributes is
    refused, since its run could not resume.

    Attributes:
        site: one that the network offers, such as `spans`.
        loss: `gold` is the coreference loss, and `kl` the divergence from the clean antecedent distribution.
    """

    site: ClassVar[str | None] = None
    loss: ClassVar[Literal["gold", "kl"]] = "gold"

    def rewrite(self, train: Sequence[Document], *, seed: int, epoch: int) -> Sequence[Document]:
        """Change the training text for one epoch. Equal arguments must give equal documents.

        A frozen encoder reads each distinct text once, so keep to a few variants.

        Args:
            train: the labelled training documents.
            seed: the run's seed.
            epoch: counted from 0.

        Returns:
            The documents to train on, with their labels.
        """
        return train

    def perturb(self, probe: Probe) -> Tensor:
        """Given a batch's `probe`, return the perturbation to add to `probe.values`: [rows, dim]."""
        raise NotImplementedError(f"{type(self).__name__} names a site, so it must define perturb()")

    def adversarial_loss(self, probe: Probe) -> Tensor:
        """Given a batch's `probe`, return the loss that training weights by 1 - alpha.

        Override this to do more than perturb the values once.
        """
        return probe.loss(self.perturb(probe))


@dataclass(frozen=True)
class BoundedAdversary(Adversary):
    """An adversary whose perturbation has size `eps`, under one of three norms.

    `row` gives each row length eps, `global` gives each document's rows length eps together, and `sign`
    moves each element by eps. With `relative`, eps is a share of the values' own size under that norm.
    """

    eps: float = 1.0
    norm: Norm = "row"
    relative: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.eps < math.inf:
            raise ValueError(f"eps must be a number from 0 upward, not {self.eps}")

    def resize(self, direction: Tensor, probe: Probe) -> Tensor:
        """Scale `direction`, [rows, dim], to size eps under the norm. A row of zeros stays zero."""
        return self._unit(direction * probe.mask, probe) * self._radius(probe)

    def project(self, delta: Tensor, probe: Probe) -> Tensor:
        """Shrink `delta`, [rows, dim], wherever its size under the norm is over eps."""
        delta, radius = delta * probe.mask, self._radius(probe)
        if self.norm == "sign":
            return delta.clamp(-radius, radius)
        return self._unit(delta, probe) * self._lengths(delta, probe).minimum(radius)

    def _unit(self, direction: Tensor, probe: Probe) -> Tensor:
        if self.norm == "sign":
            return direction.sign()
        lengths = self._lengths(direction, probe)
        return direction / lengths.masked_fill(lengths == 0, 1)

    def _radius(self, probe: Probe) -> Tensor:  # [rows, 1]
        if not self.relative:
            return probe.values.new_full((len(probe.values), 1), self.eps)
        sizes = self._lengths(probe.values, probe)
        if self.norm == "sign":  # the size of an element: the row's root mean square
            sizes = sizes / probe.mask.sum(1, keepdim=True).clamp(min=1).to(sizes.dtype).sqrt()
        return self.eps * sizes

    def _lengths(self, rows: Tensor, probe: Probe) -> Tensor:  # [rows, 1]
        def pool(column: Tensor, how: str) -> Tensor:
            if self.norm != "global":
                return column
            pooled = column.new_zeros(column.shape)  # there are no more documents than rows
            return pooled.scatter_reduce(0, probe.owners[:, None], column, how)[probe.owners]

        # A confident span's gradient can be 1e-30, whose square is zero in float32: scale it up first.
        peaks = pool(rows.abs().amax(1, keepdim=True), "amax")
        scaled = rows / peaks.masked_fill(peaks == 0, 1)
        return peaks * pool(scaled.square().sum(1, keepdim=True), "sum").sqrt()
