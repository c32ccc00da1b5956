"""What adversaries remember from step to step. A checkpoint must hold all of it, or resuming would differ."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import cloudpickle
from torch import Tensor

from ..adversarial.contract import Adversary
from ..core.errors import AdvcorefError

_VALUES = (int, float, list, dict, set, Tensor)  # of a class's attributes, those that could be a state


class AdversaryStates:
    """Each adversary's `probe.state`, in one process."""

    def __init__(self, adversaries: Sequence[Adversary]):
        self.adversaries = adversaries
        self.states: list[dict[str, Tensor]] = [{} for _ in adversaries]
        self._attributes = list(map(_attributes, adversaries))

    def check(self) -> None:
        """Raise if an adversary has kept anything where no checkpoint would find it."""
        for adversary, before, state in zip(self.adversaries, self._attributes, self.states, strict=True):
            for name, value in _attributes(adversary).items():
                if before.get(name) != value:
                    raise AdvcorefError(
                        f"{type(adversary).__name__} changes its attribute {name!r} in training, so a "
                        "resumed run would differ. Keep that in probe.state, as a tensor."
                    )
            for name, kept in state.items():
                if not isinstance(kept, Tensor):
                    raise AdvcorefError(
                        f"probe.state holds tensors, and {name!r} is a {type(kept).__name__}."
                    )

    def named(self, process: int) -> dict[str, Tensor]:
        """Copies on the host, under names like `process/adversary/name`."""
        self.check()
        return {
            f"{process}/{number}/{name}": value.detach().cpu().contiguous().clone()
            for number, state in enumerate(self.states)
            for name, value in state.items()
        }

    def restore(self, named: Mapping[str, Tensor], process: int) -> None:
        for key, value in named.items():
            owner, number, name = key.split("/", 2)
            if int(owner) == process:
                self.states[int(number)][name] = value


def _attributes(adversary: Adversary) -> dict[str, bytes]:
    kind = type(adversary)
    shared = {n: v for n, v in vars(kind).items() if isinstance(v, _VALUES) and not n.startswith("__")}
    return {
        name: cloudpickle.dumps(value)
        for name, value in (shared | vars(adversary)).items()
        if not isinstance(getattr(kind, name, None), cached_property)
    }
