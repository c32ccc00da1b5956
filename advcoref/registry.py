"""Finds adversaries by name or by file, and reads specs such as `name-swap+pgd-span:steps=3`."""

import inspect
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, get_args

from .adversary import Adversary, Site
from .document import Document
from .errors import AdvcorefError, unknown
from .files import file_hash, json_hash
from .settings import build, setting_names

GROUP = "advcoref.adversaries"
_JOINER = re.compile(r"(?<![0-9.][eE])\+|\+(?![0-9])")  # any plus but an exponent's
_SPEC = re.compile(r"(?P<name>.+\.py:\w+|[^:]*)(?::(?P<settings>.*))?", re.DOTALL)


@dataclass(frozen=True)
class AdversarySet:
    """The adversaries of one run, each with its name. At most one of them perturbs a site."""

    members: tuple[tuple[str, Adversary], ...]

    @property
    def perturber(self) -> Adversary | None:
        return next((adversary for _, adversary in self.members if adversary.site), None)

    @property
    def name(self) -> str:
        """The names alone, without settings or folders."""
        return "+".join(name.rpartition(":")[2] for name, _ in self.members)

    @property
    def spec(self) -> str:
        """What to give `--adversary` to get this set again, with every setting written out."""
        return "+".join(_write(name, adversary) for name, adversary in self.members)

    @property
    def source_hash(self) -> str:
        """Changes when a file that defines a member, or one of its base classes, does."""
        kinds = [kind for _, adversary in self.members for kind in type(adversary).__mro__]
        files = [inspect.getfile(kind) for kind in kinds if issubclass(kind, Adversary)]
        return json_hash([file_hash(Path(file)) for file in files])

    def rewrite(self, train: Sequence[Document], *, seed: int, epoch: int) -> Sequence[Document]:
        for _, adversary in self.members:
            train = adversary.rewrite(train, seed=seed, epoch=epoch)
        return train


def parse_adversary(spec: str, **flags: Any) -> AdversarySet:
    """Build an adversary set. Each flag that is not None goes to the members that have such a setting."""
    flags = {name: value for name, value in flags.items() if value is not None}
    members = tuple(_parse_member(part.strip(), flags) for part in _JOINER.split(spec))
    if sum(adversary.site is not None for _, adversary in members) > 1:
        raise AdvcorefError(f"{spec!r} perturbs twice. Combine text adversaries with at most one other.")
    return AdversarySet(members)


def adversary_names() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def find_adversary(name: str) -> type[Adversary]:
    """An installed adversary, or `path/to/file.py:ClassName`. Only that one plugin is imported."""
    if name.endswith(".py"):
        raise AdvcorefError(f"Name the class too, as in {name}:MyAdversary.")
    if ".py:" not in name and name not in adversary_names():
        raise unknown("adversary", name, adversary_names())
    try:
        kind = _load_file(name) if ".py:" in name else entry_points(group=GROUP)[name].load()
    except (Exception, SystemExit) as error:  # a plugin can fail in any way
        raise AdvcorefError(f"Adversary {name!r} failed to load: {type(error).__name__}: {error}") from error
    if not (isinstance(kind, type) and issubclass(kind, Adversary)):
        raise AdvcorefError(f"Adversary {name!r} must be a subclass of advcoref.Adversary.")
    _check_class(name, kind)
    return kind


def _check_class(name: str, kind: type[Adversary]) -> None:
    perturbs = kind.perturb is not Adversary.perturb
    if kind.site not in (None, *get_args(Site)) or perturbs != (kind.site is not None):
        raise AdvcorefError(
            f"Adversary {name!r} needs both a perturb() method and a site "
            f"({', '.join(get_args(Site))}), or neither."
        )
    if kind.loss not in ("gold", "kl"):
        raise AdvcorefError(f"Adversary {name!r} has loss {kind.loss!r}. Use 'gold' or 'kl'.")
    # Without the decorator, a subclass's new defaults would silently lose to its parent's.
    if set(inspect.get_annotations(kind)) - {"site", "loss"} and "__dataclass_fields__" not in vars(kind):
        raise AdvcorefError(f"Adversary {name!r} has settings, so it needs @dataclass(frozen=True).")


def _load_file(name: str) -> Any:
    file, _, attribute = name.rpartition(":")
    spec = spec_from_file_location(f"advcoref_plugin_{file_hash(Path(file))[:16]}", file)
    assert spec and spec.loader  # true of every .py file
    module = sys.modules[spec.name] = module_from_spec(spec)  # dataclasses look their module up by name
    spec.loader.exec_module(module)
    return getattr(module, attribute)


def _parse_member(spec: str, flags: Mapping[str, Any]) -> tuple[str, Adversary]:
    parts = _SPEC.fullmatch(spec)
    assert parts  # the pattern matches any text
    name, kind = parts["name"], find_adversary(parts["name"])
    settings = {key: value for key, value in flags.items() if key in setting_names(kind)}
    for item in filter(None, (parts["settings"] or "").split(",")):
        key, equals, value = (piece.strip() for piece in item.partition("="))
        if not equals:
            raise AdvcorefError(f"Write {name}'s setting {item!r} as name=value.")
        settings[key] = value
    return name, build(kind, settings, name)


def _write(name: str, adversary: Adversary) -> str:
    settings = ",".join(f"{key}={value}" for key, value in asdict(adversary).items() if value is not None)
    return f"{name}:{settings}" if settings else name
