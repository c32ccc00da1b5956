"""The installed adversaries, and the set of them that a spec names."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from ..core.document import Document
from ..core.errors import AdvcorefError, unknown
from ..core.files import json_hash
from ..core.plugins import (
    WORST_OF,
    Registry,
    configure,
    full_spec,
    read_settings,
    short_name,
    source_hash,
    split_spec,
)
from ..perturbations.contract import Perturbation
from ..perturbations.sets import PERTURBATIONS
from .augmentation import Augmentation, TextAdversary, as_adversary, worst_of
from .catalogue import ADVERSARIES
from .contract import Adversary

AnyAdversary = str | Adversary | Perturbation | Sequence[str | Adversary | Perturbation]


@dataclass(frozen=True)
class AdversarySet:
    """The adversaries of one run, each with its name."""

    members: tuple[tuple[str, Adversary], ...]

    @property
    def perturbers(self) -> list[Adversary]:
        """Those that perturb a site, and not only the text."""
        return [adversary for _, adversary in self.members if adversary.site]

    @cached_property
    def augmentation(self) -> Augmentation | None:
        text = [(name, member) for name, member in self.members if isinstance(member, TextAdversary)]
        return Augmentation(text) if text else None

    @property
    def name(self) -> str:
        """The names alone, without settings or folders."""
        return "+".join(short_name(name) for name, _ in self.members)

    @property
    def spec(self) -> str:
        """What to give `--adversary` to get this set again, with every setting written out."""
        return full_spec(self.members)

    @property
    def source_hash(self) -> str:
        """Changes when a file that defines a member, or one of its base classes, does."""
        kinds = [kind for _, adversary in self.members for kind in type(adversary).__mro__]
        return json_hash([source_hash(kind) for kind in kinds if issubclass(kind, Adversary | Perturbation)])

    def rewrite(self, train: Sequence[Document], *, seed: int, epoch: int) -> Sequence[Document]:
        if self.augmentation:
            train = self.augmentation.rewrite(train, seed=seed, epoch=epoch)
        for _, adversary in self.members:
            if not isinstance(adversary, TextAdversary):  # the augmentation has applied those
                train = adversary.rewrite(train, seed=seed, epoch=epoch)
        return train

    def texts(self, train: Sequence[Document], *, seed: int, epoch: int) -> Sequence[Document]:
        """The documents whose features an epoch may read from the cache."""
        if self.augmentation and self.augmentation.is_fresh:
            return []
        copies = (
            augmentation.variants(train)
            if (augmentation := self.augmentation) and augmentation.is_by_window
            else []
        )
        return [
            *self.rewrite(train, seed=seed, epoch=epoch),
            *(changed.document for copy in copies for changed in copy),
        ]


def parse_adversary(spec: AnyAdversary, *, fresh: bool = False, **flags: Any) -> AdversarySet:
    """Build an adversary set. Each flag that is not None goes to the members that have such a setting.

    With `fresh`, perturbations change the text anew in each epoch, unless the spec gives their `variants`.
    """
    spec = _as_spec(spec)
    parts = list(split_spec(spec))
    members = _with_shared_settings(
        [(name, configure(find_adversary(name), name, written, flags)) for name, written in parts],
        [read_settings(name, written) for name, written in parts],
        {"variants": 0} if fresh else {},
    )
    adversaries = AdversarySet(members)
    sites = [adversary.site for adversary in adversaries.perturbers]
    if len(set(sites)) < len(sites):
        raise AdvcorefError(f"{spec!r} perturbs one site twice. Combine adversaries at different sites.")
    rewrites = any(
        type(member).rewrite not in (Adversary.rewrite, TextAdversary.rewrite) for _, member in members
    )
    if adversaries.augmentation and rewrites:
        raise AdvcorefError(
            f"{spec!r} joins a perturbation to an adversary that rewrites the text its own way, so their "
            "copies would multiply. For new names, join it to `rename`."
        )
    return adversaries


def _as_spec(adversary: AnyAdversary) -> str:
    """A run stores its adversary as text, so an object is written as the spec that makes it again."""
    if isinstance(adversary, str):
        return adversary
    if isinstance(adversary, Sequence):
        return "+".join(map(_as_spec, adversary))
    if not isinstance(adversary, Adversary | Perturbation):
        raise AdvcorefError(f"Give the adversary as a spec or an instance, not as {adversary!r}.")
    registry: Registry[Any] = ADVERSARIES if isinstance(adversary, Adversary) else PERTURBATIONS
    name = registry.name_of(type(adversary))
    settings = full_spec([(name, adversary)]).partition(":")[2]
    if configure(type(adversary), name, settings, {}) != adversary:
        raise AdvcorefError(f"{name}'s settings must survive being written as text, as a run stores them.")
    # In training, a perturbation must draw on the training half of its word lists.
    kept = (setting for setting in settings.split(",") if not setting.startswith("part="))
    return f"{name}:{','.join(kept)}"


def _with_shared_settings(
    members: Sequence[tuple[str, Adversary]], written: Sequence[Collection[str]], defaults: dict[str, Any]
) -> tuple[tuple[str, Adversary], ...]:
    """Give all perturbations the same `TextAdversary` settings. Written ones win over defaults."""
    text = [
        (member, keys)
        for (_, member), keys in zip(members, written, strict=True)
        if isinstance(member, TextAdversary)
    ]
    shared: dict[str, Any] = {}
    for setting in fields(TextAdversary):
        explicit = {getattr(member, setting.name) for member, keys in text if setting.name in keys}
        values = explicit or {getattr(member, setting.name) for member, _ in text} - {setting.default}
        if len(values) > 1:
            raise AdvcorefError(f"The perturbations of one adversary share {setting.name}. Give it once.")
        shared[setting.name] = values.pop() if values else defaults.get(setting.name, setting.default)
    return tuple(
        (name, replace(member, **shared) if isinstance(member, TextAdversary) else member)
        for name, member in members
    )


def adversary_names() -> list[str]:
    return ADVERSARIES.names()


def find_adversary(name: str) -> type[Adversary]:
    """An installed adversary or perturbation, or `path/to/file.py:ClassName`. Only that one is imported."""
    bare = name.removeprefix(WORST_OF)
    if bare != name and bare in ADVERSARIES.names():
        if not issubclass(recipe := ADVERSARIES.find(bare), TextAdversary):
            raise AdvcorefError(f"worst-of takes a perturbation or robust, and {bare} is neither.")
        return worst_of(recipe)  # type: ignore[arg-type]
    if bare != name or _is_perturbation(name):
        perturbation: Any = PERTURBATIONS.find(bare)
        return as_adversary(perturbation, worst=bare != name)
    kind = ADVERSARIES.find(name)
    perturbs = (
        kind.perturb is not Adversary.perturb or kind.adversarial_loss is not Adversary.adversarial_loss
    )
    if perturbs != (kind.site is not None):
        raise AdvcorefError(f"Adversary {name!r} needs both a perturb() method and a site, or neither.")
    if kind.loss not in ("gold", "kl"):
        raise AdvcorefError(f"Adversary {name!r} has loss {kind.loss!r}. Use 'gold' or 'kl'.")
    return kind


def _is_perturbation(name: str) -> bool:
    if ".py:" in name:
        return isinstance(kind := ADVERSARIES.load(name), type) and issubclass(kind, Perturbation)
    if name.endswith(".py") or name in ADVERSARIES.names() or ADVERSARIES.imported(name):
        return False
    if name not in PERTURBATIONS.names() and not PERTURBATIONS.imported(name):
        raise unknown("adversary", name, [*ADVERSARIES.names(), *PERTURBATIONS.names()])
    return True
