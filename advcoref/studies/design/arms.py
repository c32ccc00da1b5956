"""The arms of an ablation, and the settings that a sweep tries for each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count, product
from pathlib import PurePath
from typing import Any

from ...adversarial.sets import AdversarySet, parse_adversary
from ...core.errors import AdvcorefError, unknown
from ...core.plugins import read_settings, short_name, short_spec
from ...core.settings import setting_names
from ...network.catalogue import NETWORKS
from ...training.config import TrainConfig, make_config

STANDING_ARMS = ("none", "fgsm-span")  # the baseline, and the paper's method
TABLES = ("model", "schedule")
ADVERSARY_FLAGS = ("eps", "norm")  # they go to each arm that has them, and need not have any

Layers = Sequence[Mapping[str, Any]]  # of training settings, as `make_config` takes them
Setting = tuple[str, str]  # `model`, `schedule`, `adversary`, or "" for alpha; and a name there


@dataclass(frozen=True)
class ArmSetting:
    name: str  # unique in its ablation, and free of local paths
    adversaries: AdversarySet
    config: TrainConfig  # of its first seed


Arm = tuple[ArmSetting, ...]  # the settings that a sweep tries, of which the best on dev is tested


def shared_config(layers: Layers, *more: Mapping[str, Any]) -> TrainConfig:
    """The config of `layers` without their adversary, under `more`."""
    apart = ("adversary", *ADVERSARY_FLAGS)
    return make_config(
        *({name: layer[name] for name in layer if name not in apart} for layer in layers), *more
    )


def make_arms(
    layers: Layers,
    specs: Sequence[str] = (),
    vary: Mapping[str, Sequence[Any]] | None = None,
    standing: Sequence[str] = STANDING_ARMS,
) -> list[Arm]:
    """The `standing` arms, baseline first, and then one for each of `specs`.

    Args:
        layers: the settings that all arms share. Their adversary is an arm if there are no `specs`.
        vary: the values to try for each setting. An arm tries every combination of those that it has.
    """
    merged = {name: value for layer in layers for name, value in layer.items()}
    specs = [*standing, *(specs or [str(merged.get("adversary", standing[0]))])]
    members = (member for spec in specs for _, member in parse_adversary(spec).members)
    known = _sweepable({name for member in members for name in setting_names(member)})
    swept: dict[Setting, list[Any]] = {}
    for name, values in (vary or {}).items():
        spelt = (NETWORKS.name_of(value) if isinstance(value, type) else value for value in values)
        swept.setdefault(_find_setting(name, known), []).extend(spelt)

    arms, named = [], dict[TrainConfig, ArmSetting]()
    for spec in specs:
        tried = dict(
            _configure(layers, spec, dict(zip(swept, values, strict=True)))
            for values in product(*swept.values())
        )
        for config, label in _labels(tried):
            taken = {setting.name for setting in named.values()}  # two files may define classes of one name
            names = (label if number == 1 else f"{label} ({number})" for number in count(1))
            name = next(name for name in names if name not in taken)
            named.setdefault(config, ArmSetting(name, tried[config], config))
        if (arm := tuple(named[config] for config in tried)) not in arms:
            arms.append(arm)
    return arms


def find_arm(spec: str, arms: Sequence[Arm]) -> Arm:
    """The arm with exactly these settings. A bare name also finds the only arm of that name."""
    wanted = parse_adversary(spec)
    matches = [arm for arm in arms if any(setting.adversaries.spec == wanted.spec for setting in arm)]
    matches = matches or [arm for arm in arms if arm[0].adversaries.name == spec]
    if len(matches) != 1:
        raise unknown("arm", spec, (arm[0].name for arm in arms))
    return matches[0]


def _sweepable(of_adversaries: set[str]) -> list[Setting]:
    defaults = TrainConfig()
    settings = [(table, name) for table in TABLES for name in setting_names(getattr(defaults, table))]
    return [*(("adversary", name) for name in of_adversaries | {*ADVERSARY_FLAGS}), ("", "alpha"), *settings]


def _find_setting(written: str, known: Sequence[Setting]) -> Setting:
    """By its full name, as in `model.dropout`, or by its last part if no other setting has that."""
    name = "tune_encoder" if written == "tune" else written.replace("-", "_")
    matches = [setting for setting in known if name in (setting[1], ".".join(setting))]
    if not matches:
        names = {f"{table}.{last}" if table and "." in name else last for table, last in known}
        raise unknown("setting to vary", written, names)
    if len(matches) > 1 and ("", name) not in matches:
        raise AdvcorefError(f"Say which {name} to vary: {' or '.join(map('.'.join, matches))}.")
    return matches[-1]


def _configure(layers: Layers, spec: str, values: Mapping[Setting, Any]) -> tuple[TrainConfig, AdversarySet]:
    def of(table: str) -> dict[str, Any]:
        return {name: value for (owner, name), value in values.items() if owner == table}

    layer = of("") | {table: of(table) for table in TABLES}
    flags = {name: other[name] for other in layers for name in ADVERSARY_FLAGS if name in other}
    is_fresh = shared_config(layers, layer).model.tunes_every_layer
    adversaries = parse_adversary(spec, fresh=is_fresh, **flags | of("adversary"))
    config = shared_config(layers, layer, {"adversary": adversaries.spec})
    if not adversaries.perturbers:
        config = replace(config, alpha=TrainConfig.alpha)  # it changes nothing, so all its values share a run
    return config, adversaries


def _labels(tried: Mapping[TrainConfig, AdversarySet]) -> Iterator[tuple[TrainConfig, str]]:
    """A label leaves out defaults, but shows whatever differs among an arm's settings."""

    def differing(rows: Sequence[Mapping[str, Any]]) -> list[str]:
        return [name for name, first in rows[0].items() if any(row[name] != first for row in rows)]

    by_member = zip(*(adversaries.members for adversaries in tried.values()), strict=True)
    in_members = [differing([asdict(member) for _, member in versions]) for versions in by_member]
    rows = [{"alpha": config.alpha, **asdict(config.model), **asdict(config.schedule)} for config in tried]
    for (config, adversaries), row in zip(tried.items(), rows, strict=True):
        parts = []
        for (name, member), varied in zip(adversaries.members, in_members, strict=True):
            usual = short_spec([(name, member)]).removeprefix(short_name(name)).removeprefix(":")
            shown = [key for key in asdict(member) if key in varied or key in read_settings(name, usual)]
            settings = ",".join(_assignment(key, getattr(member, key)) for key in shown)
            parts.append(short_name(name) + f":{settings}" * bool(shown))
        others = dict.fromkeys(["alpha"] * (config.alpha != TrainConfig.alpha) + differing(rows))
        yield config, " ".join(["+".join(parts), *(_assignment(key, row[key]) for key in others)])


def _assignment(name: str, value: object) -> str:
    """Without the folders of any path."""
    return f"{name}={value:.10g}" if isinstance(value, float) else f"{name}={PurePath(str(value)).name}"
