"""The arms of an ablation, and the settings that a sweep tries for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, product
from typing import Any

from ...adversarial.sets import AdversarySet, parse_adversary
from ...core.errors import unknown
from ...core.plugins import short_spec
from ...training.config import TrainConfig, make_config

STANDING_ARMS = ("none", "fgsm-span")  # the baseline, and the paper's method


@dataclass(frozen=True)
class ArmSetting:
    name: str  # unique in its ablation, and free of local paths
    adversaries: AdversarySet
    config: TrainConfig  # of its first seed


Arm = tuple[ArmSetting, ...]  # the settings that a sweep tries, of which the best on dev is tested


def make_arms(
    layers: Sequence[Mapping[str, Any]],
    specs: Sequence[str] = (),
    eps: Sequence[float] = (),
    alphas: Sequence[float] = (),
    standing: Sequence[str] = STANDING_ARMS,
) -> list[Arm]:
    """The `standing` arms, baseline first, and then `specs`. An empty list defers to `layers`."""
    given = {name: layer[name] for layer in layers for name in ("adversary", "eps", "norm") if name in layer}
    shared = [{name: value for name, value in layer.items() if name not in given} for layer in layers]
    base = make_config(*shared)
    candidates: dict[TrainConfig, ArmSetting] = {}
    sizes: list[Any] = list(eps) or [given.get("eps")]
    arms = []
    for spec in (*standing, *(specs or [str(given.get("adversary", standing[0]))])):
        arm = []
        for size, alpha in product(sizes, alphas or [base.alpha]):
            adversaries = parse_adversary(
                spec, fresh=base.model.tunes_every_layer, eps=size, norm=given.get("norm")
            )
            config = make_config(*shared, {"adversary": adversaries.spec, "alpha": alpha})
            if not adversaries.perturber:  # alpha changes nothing, so every sweep can share these runs
                config = replace(config, alpha=TrainConfig.alpha)
            if config not in candidates:
                candidates[config] = ArmSetting(_name(adversaries, config, candidates), adversaries, config)
            arm.append(candidates[config])
        arms.append(tuple({candidate.name: candidate for candidate in arm}.values()))
    return [arm for place, arm in enumerate(arms) if arm not in arms[:place]]


def find_arm(spec: str, arms: Sequence[Arm]) -> Arm:
    """The arm with exactly these settings. A bare name also finds the only arm of that name."""
    wanted = parse_adversary(spec)
    found = [arm for arm in arms if any(setting.adversaries.spec == wanted.spec for setting in arm)]
    found = found or [arm for arm in arms if arm[0].adversaries.name == spec]
    if len(found) != 1:
        raise unknown("arm", spec, (arm[0].name for arm in arms))
    return found[0]


def _name(adversaries: AdversarySet, config: TrainConfig, others: Mapping[TrainConfig, ArmSetting]) -> str:
    name = short_spec(adversaries.members) + (
        f" alpha={config.alpha:g}" if config.alpha != TrainConfig.alpha else ""
    )
    taken = {other.name for other in others.values()}  # two files may define classes of one name
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(name for name in names if name not in taken)
