"""Freezes dropout, by replaying torch's random state."""

from collections.abc import Callable
from typing import Generic, ParamSpec, TypeVar

import torch
from torch import Tensor

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


class SameDropout(Generic[Arguments, Returned]):
    """A function whose later calls draw the dropout masks of its first, and leave the random state alone."""

    def __init__(self, function: Callable[Arguments, Returned]):
        self.function = function
        self.first_states: list[Tensor] = []

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        states = random_states()
        if not self.first_states:
            self.first_states = states
            return self.function(*args, **kwargs)
        _restore(self.first_states)
        try:
            return self.function(*args, **kwargs)
        finally:
            _restore(states)


def random_states() -> list[Tensor]:
    """Of the CPU, and of every GPU once one is in use."""
    return [generator.get_state() for generator in _generators()]


def _restore(states: list[Tensor]) -> None:
    for generator, state in zip(_generators(), states, strict=False):
        generator.set_state(state)


def _generators() -> list[torch.Generator]:
    apple = [torch.mps._get_default_mps_generator()] if torch.backends.mps.is_available() else []
    return [torch.default_generator, *apple, *torch.cuda.default_generators]
