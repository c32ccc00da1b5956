"""Freezes dropout, by replaying torch's random state."""

from collections.abc import Callable
from typing import Generic, ParamSpec, TypeVar

import torch
from torch import Tensor

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


class SameDropout(Generic[Arguments, Returned]):
    """A function whose later calls draw the dropout masks of its first, and leave the random state alone."""

    def __init__(self, function: Callable[Arguments, Returned], device: torch.device):
        self.function = function
        self.random = torch if device.type == "cpu" else torch.get_device_module(device)
        self.first_state: Tensor | None = None

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        state = self.random.get_rng_state()
        if self.first_state is None:
            self.first_state = state
            return self.function(*args, **kwargs)
        self.random.set_rng_state(self.first_state)
        try:
            return self.function(*args, **kwargs)
        finally:
            self.random.set_rng_state(state)
