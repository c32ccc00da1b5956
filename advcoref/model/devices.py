"""Which device a model runs on, from a device's name or from transformers' `device_map`."""

import os
from collections.abc import Mapping

import torch

from ..core.errors import AdvcorefError

_AUTOMATIC = ("auto", "balanced", "balanced_low_0", "sequential")


def choose_device(name: str | None = None) -> torch.device:
    """The device of that name, or else the best one."""
    best = torch.accelerator.current_accelerator(check_available=True)
    if name is None:
        return best or torch.device("cpu")
    present = [
        "cpu",
        *(
            [best.type, *(f"{best.type}:{n}" for n in range(torch.accelerator.device_count()))]
            if best
            else []
        ),
    ]
    if name not in present:
        raise AdvcorefError(f"This machine has no device {name!r}. Choose from: {', '.join(present)}.")
    return torch.device(name)


def mapped_device(device_map: object) -> torch.device:
    """The one device that `device_map` means. The model cannot be split over several."""
    targets = set(device_map.values()) if isinstance(device_map, Mapping) else {device_map}
    devices = set(map(_one_device, targets))
    if len(devices) != 1:
        raise AdvcorefError('The model runs on one device. Give device_map as "auto", or as one device.')
    return devices.pop()


def _one_device(target: object) -> torch.device:
    if target in _AUTOMATIC:
        return choose_device()
    if target == "cuda":  # as in transformers, each process of a launch takes its own
        target = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    if isinstance(target, int):
        best = choose_device().type
        target = f"{'cuda' if best == 'cpu' else best}:{target}"
    return choose_device(str(target))
