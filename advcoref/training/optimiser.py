"""AdamW, with its learning rate as a function of the step alone."""

import torch

from ..model.coref import CorefModel
from ..network.encoder.adapters import is_adapter
from ..network.ranker import PRETRAINED
from .config import Schedule


def make_optimiser(model: CorefModel, schedule: Schedule) -> torch.optim.AdamW:
    groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    for name, parameter in trainable(model).items():
        rate = schedule.learning_rate
        if name.startswith(PRETRAINED):
            rate = schedule.adapter_learning_rate if is_adapter(name) else schedule.encoder_learning_rate
        decay = schedule.weight_decay if parameter.ndim > 1 else 0.0
        groups.setdefault((rate, decay), []).append(parameter)
    return torch.optim.AdamW(
        [
            {"params": parameters, "peak": rate, "weight_decay": decay}
            for (rate, decay), parameters in groups.items()
        ],
        fused=True,
    )


def set_learning_rate(optimiser: torch.optim.Optimizer, schedule: Schedule, step: int, total: int) -> None:
    """`step` counts from 0."""
    warmup = int(schedule.warmup * total)
    if step < warmup:
        factor = (step + 1) / warmup
    elif schedule.decay == "linear":
        factor = (total - step) / (total - warmup)
    else:
        factor = 0.999 ** (step // 100)
    for group in optimiser.param_groups:
        group["lr"] = group["peak"] * factor


def trainable(model: CorefModel) -> dict[str, torch.nn.Parameter]:
    return {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
