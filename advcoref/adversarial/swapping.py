"""Runs a model with other weights or buffers in the place of its own, and then puts its own back."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from torch import Tensor, nn
from torch.func import functional_call

Returned = TypeVar("Returned")


class _Caller(nn.Module):
    def __init__(self, module: nn.Module):
        super().__init__()
        self.module = module

    def forward(self, work: Callable[[], Any]) -> Any:
        return work()


def with_weights(module: nn.Module, weights: Mapping[str, Tensor], work: Callable[[], Returned]) -> Returned:
    """`work`'s result while `module` has `weights` under their names."""
    named = {f"module.{name}": weight for name, weight in weights.items()}
    returned: Returned = functional_call(_Caller(module), named, (work,))
    return returned


@contextmanager
def buffers_kept() -> Iterator[None]:
    """Every module that is called works on copies of its buffers, such as a batch norm's running mean."""
    originals: dict[nn.Module, dict[str, Tensor]] = {}

    def copy_buffers(called: nn.Module, _: Any) -> None:
        for module in () if called in originals else called.modules():
            if module not in originals:
                originals[module] = dict(module.named_buffers(recurse=False))
                for name, buffer in originals[module].items():
                    setattr(module, name, buffer.clone())

    try:
        with nn.modules.module.register_module_forward_pre_hook(copy_buffers):
            yield
    finally:
        for module, buffers in originals.items():
            for name, buffer in buffers.items():
                setattr(module, name, buffer)
