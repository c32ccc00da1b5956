"""AdamW, with its learning rate as a function of the step alone."""

from collections.abc import Mapping

import torch

from ..model.coref import CorefModel
from ..network.encoder.adapters import is_adapter
from ..network.encoder.transformer import PRETRAINED
from .config import Schedule


def make_optimiser(model: CorefModel, schedule: Schedule) -> torch.optim.AdamW:
    weights = trainable(model)
    return torch.optim.AdamW(
        [
            {"params": [weights[name] for name in names], "peak": rate, "weight_decay": decay}
            for (rate, decay), names in _groups(weights, schedule).items()
        ],
        fused=True,
    )


def optimised_names(model: CorefModel, optimiser: torch.optim.Optimizer) -> list[str]:
    """The names of the optimiser's weights, in the order by which its state is numbered."""
    names = {weight: name for name, weight in model.named_parameters()}
    return [names[weight] for group in optimiser.param_groups for weight in group["params"]]


def version_1_order(model: CorefModel, schedule: Schedule) -> list[str]:
    """That order in a checkpoint of version 1, where the encoder came between characters and layer mix."""
    earlier = tuple(f"network.words.{part}" for part in ("schemes", "static", "characters"))
    ordered = sorted(trainable(model).items(), key=lambda item: not item[0].startswith(earlier))
    return [name for names in _groups(dict(ordered), schedule).values() for name in names]


def _groups(weights: Mapping[str, torch.Tensor], schedule: Schedule) -> dict[tuple[float, float], list[str]]:
    """The weights' names, by their learning rate and weight decay."""
    groups: dict[tuple[float, float], list[str]] = {}
    for name, weight in weights.items():
        rate = schedule.learning_rate
        if name.startswith(PRETRAINED):
            rate = schedule.adapter_learning_rate if is_adapter(name) else schedule.encoder_learning_rate
        groups.setdefault((rate, schedule.weight_decay if weight.ndim > 1 else 0.0), []).append(name)
    return groups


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
