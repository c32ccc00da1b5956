"""A model's clean pass, held open at one site, for an adversary to search and perturb."""

from collections.abc import Callable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Literal, Protocol, TypeVar

import torch
from torch import Tensor, nn

from ..core.errors import AdvcorefError
from .swapping import with_weights

# What a later pass keeps of the clean one. A model's choices are such things as the spans that it pruned.
Keep = Literal["nothing", "choices", "choices and dropout"]


class Pass(Protocol):
    """What a model computed: its loss, and its scores as [..., classes], with -inf for a barred class."""

    @property
    def loss(self) -> Tensor: ...

    @property
    def logits(self) -> Tensor | None: ...


Computed = TypeVar("Computed", bound=Pass, covariant=True)


@dataclass(frozen=True)
class Cut(Generic[Computed]):
    """A model cut at a site: the values there, and a function from a change of them to a loss."""

    values: Tensor  # [rows, dim], a tensor of the clean pass's graph
    clean: Computed
    run: Callable[[Tensor, Keep], Computed]  # a pass with that delta added to the values
    owners: Tensor  # [rows], each row's example, by its position in the batch
    origins: Callable[[], Sequence[Any]]  # what each row stands for
    mask: Tensor | None = None  # [rows, dim], where rows are of unequal length
    module: nn.Module | None = None  # it holds `weights` under their names
    weights: Mapping[str, Tensor] = field(default_factory=dict)  # those that an adversary may move
    is_mean: bool = False  # whether the loss is a mean over examples, and not a sum
    may_wait: bool = True  # for the device, to check a perturbation. Our trainer checks its loss later


class Probe:
    """What an adversary sees of one batch: the model's vectors at its site, and the loss as they change.

    Attributes:
        values: [rows, dim], detached. No row is padding.
        mask: [rows, dim], False past the end of a row, as of a word's characters.
        owners: [rows], the position in the batch of each row's document.
        step, total_steps: how many updates the run has made, and will make. Both are 0 if unknown.
        generator: the adversary's own source of randomness, on the device of `values`.
        state: tensors by name, which last from step to step and are saved in checkpoints.
    """

    def __init__(
        self,
        cut: Cut[Pass],
        loss: Literal["gold", "kl"],
        generator: torch.Generator,
        *,
        name: str = "The adversary",
        step: int = 0,
        total_steps: int = 0,
        state: MutableMapping[str, Tensor] | None = None,
        loss_scale: float = 1.0,
    ):
        self._cut, self._is_gold, self._name, self._loss_scale = cut, loss == "gold", name, loss_scale
        self.values, self.owners, self.generator = cut.values.detach(), cut.owners, generator
        self.mask = torch.ones_like(self.values, dtype=torch.bool) if cut.mask is None else cut.mask
        self.step, self.total_steps, self.state = step, total_steps, {} if state is None else state

    @cached_property
    def origins(self) -> Sequence[Any]:
        """What each row stands for. In our networks that is a document, and a span of its words."""
        return self._cut.origins()

    @property
    def weights(self) -> Mapping[str, Tensor]:
        """The weights that an adversary may move, detached, by name. In our networks they score links."""
        return {name: weight.detach() for name, weight in self._cut.weights.items()}

    def gradient(self, delta: Tensor | None = None) -> Tensor:
        """The gradient of the adversary's loss, under the clean pass's choices and dropout masks.

        Args:
            delta: [rows, dim]. If given, the gradient is taken at `values + delta`.

        Returns:
            [rows, dim], detached.
        """
        with torch.enable_grad():
            if delta is None and self._is_gold:
                (gradient,) = self._differentiate(self._cut.clean.loss, [self._cut.values])
            else:
                delta = self.checked(delta).requires_grad_()
                (gradient,) = self._differentiate(self._searched_loss(delta), [delta])
        return gradient * self.mask

    def weight_gradients(self) -> Mapping[str, Tensor]:
        """The clean loss's gradient for each of `weights`."""
        if not (weights := self._cut.weights):
            raise AdvcorefError(f"{self._name} moves weights, so give their module as `weights`.")
        return dict(zip(weights, self._differentiate(self._cut.clean.loss, [*weights.values()]), strict=True))

    def loss(
        self,
        delta: Tensor | None = None,
        weights: Mapping[str, Tensor] | None = None,
        *,
        frozen: bool = False,
    ) -> Tensor:
        """Run the model on perturbed values or weights. No gradient flows through the perturbation.

        Args:
            delta: [rows, dim], added to `values`.
            weights: changes to add to some of `self.weights`, by name.
            frozen: keep the clean pass's spans and dropout masks. By default both are chosen again.

        Returns:
            The loss, as a scalar to train on.
        """
        # A divergence compares two distributions, which must be over the same choices.
        keep: Keep = "choices and dropout" if frozen else "nothing" if self._is_gold else "choices"
        shift = self.checked(delta)

        def run() -> Tensor:
            perturbed = self._cut.run(shift, keep)
            return perturbed.loss if self._is_gold else self._divergence(self._cut.clean, perturbed)

        if not (weights and self._cut.module):
            return run()
        return with_weights(
            self._cut.module, {name: self._moved(name, by) for name, by in weights.items()}, run
        )

    def checked(self, delta: object) -> Tensor:
        """A copy of `delta` with no gradient, and zeros outside the mask. None is no change."""
        if delta is None:
            return torch.zeros_like(self.values)
        if not isinstance(delta, Tensor) or delta.shape != self.values.shape:
            shape = list(delta.shape) if isinstance(delta, Tensor) else type(delta).__name__
            raise AdvcorefError(
                f"{self._name} gave {shape} as a perturbation. "
                f"It must be a tensor shaped like probe.values: {list(self.values.shape)}."
            )
        if self._cut.may_wait and not delta.isfinite().all() and self.values.isfinite().all():
            raise AdvcorefError(
                f"{self._name} gave a perturbation that is not finite, at step {self.step + 1}. "
                "Mind rows with no gradient: BoundedAdversary.resize leaves them at zero."
            )
        return delta.detach().to(self.values) * self.mask

    def _searched_loss(self, delta: Tensor) -> Tensor:
        if self._is_gold:
            return self._cut.run(delta, "choices and dropout").loss
        clean, device = self._cut.clean, delta.device.type
        is_rounded = torch.is_autocast_enabled(device)
        # The divergence near the clean point is a small difference, which half precision would drown.
        with torch.autocast(device, enabled=False):
            if is_rounded:
                with torch.no_grad():
                    clean = self._cut.run(torch.zeros_like(delta), "choices and dropout")
            return self._divergence(clean, self._cut.run(delta, "choices and dropout"))

    def _divergence(self, clean: Pass, perturbed: Pass) -> Tensor:
        if clean.logits is None or perturbed.logits is None:
            raise AdvcorefError(f"{self._name} compares predictions, so return (loss, logits).")
        rows = clean.logits.numel() // clean.logits.shape[-1] if self._cut.is_mean else 1
        return divergence(clean.logits, perturbed.logits) / rows

    def _differentiate(self, loss: Tensor, inputs: list[Tensor]) -> list[Tensor]:
        with torch.enable_grad(), torch.autocast(loss.device.type, enabled=False):
            scaled = torch.autograd.grad(
                loss * self._loss_scale, inputs, retain_graph=True, materialize_grads=True
            )
        # Under a gradient scaler an overflow only skips the step, so it must not make the loss NaN.
        return [(gradient / self._loss_scale).nan_to_num(0, 0, 0) for gradient in scaled]

    def _moved(self, name: str, shift: object) -> Tensor:
        weight = self._cut.weights.get(name)
        if weight is None or not isinstance(shift, Tensor) or shift.shape != weight.shape:
            raise AdvcorefError(
                f"{self._name} gave a change to {name!r}, which must be a tensor named and shaped as in "
                "probe.weights."
            )
        return weight + shift.detach()


def divergence(clean: Tensor, perturbed: Tensor) -> Tensor:
    """KL(clean || perturbed), summed over rows of logits. The clean side is a constant."""
    is_barred = clean == -torch.inf
    target = clean.detach().log_softmax(-1)
    gaps = target.masked_fill(is_barred, 0) - perturbed.log_softmax(-1).masked_fill(is_barred, 0)
    return (target.exp() * gaps).sum()
