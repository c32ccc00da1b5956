"""Runs a model as if some weights were elsewhere, while their gradients still reach the real ones."""

from collections.abc import Callable, Mapping

from torch import Tensor, nn
from torch.func import functional_call


class _Caller(nn.Module):
    def __init__(self, model: nn.Module):
        super().__init__()
        self.model = model

    def forward(self, work: Callable[[], Tensor]) -> Tensor:
        return work()


def with_shifted_weights(
    model: nn.Module, shifts: Mapping[str, Tensor], work: Callable[[], Tensor]
) -> Tensor:
    """`work`'s result while each named weight is itself plus its shift. No gradient flows through a shift."""
    shifted = {f"model.{name}": model.get_parameter(name) + shift.detach() for name, shift in shifts.items()}
    result: Tensor = functional_call(_Caller(model), shifted, (work,), tie_weights=False)
    return result
