"""Perturbations as adversaries. Training reads a few cached copies of the text, or new ones each epoch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, make_dataclass, replace
from functools import cache, cached_property
from random import Random
from typing import Any, ClassVar

from ..core.document import Document
from ..core.errors import AdvcorefError
from ..core.settings import Amount, Count, Share
from ..perturbations.contract import Changed, Perturbation
from ..perturbations.sets import PerturbationSet
from .contract import Adversary

FIRST_SEED = 1000  # of training's copies, so that they never share a seed with a test set's
FRESH_CHOICES = 3  # new copies an epoch, for worst-of to choose from


@dataclass(frozen=True)
class TextAdversary(Adversary):
    """The settings that a perturbation gains in training. All the perturbations of a spec share them."""

    worst: ClassVar[bool] = False  # train on the copy with the highest loss, and not on a random one

    variants: Count = 3  # copies of the training set. With 0, each epoch has a new one
    share: Share = 0.5  # how often changed text takes the clean text's place
    consistency: Amount = 0.0  # weight of the loss that keeps links alike on clean and changed text
    one_each: bool = False  # a copy of a document gets one of the perturbations, and not all

    @property
    def choices(self) -> int:
        """How many copies a window is chosen from."""
        return self.variants or (FRESH_CHOICES if self.worst else 1)

    def rewrite(self, train: Sequence[Document], *, seed: int, epoch: int) -> Sequence[Document]:
        """An epoch's documents, of which a `share` are changed. Raises for worst-of and consistency."""
        if language := getattr(self, "text_language", None):
            self._alone.use_language(language)
        return [changed.document for changed in self._alone.changed(train, seed=seed, epoch=epoch)]

    @cached_property
    def _alone(self) -> "Augmentation":
        """It keeps the copies from one epoch to the next."""
        return Augmentation([(type(self).__name__, self)])


@dataclass(frozen=True)
class _Worst(TextAdversary):
    worst = True


@cache
def as_adversary(kind: type[Perturbation], worst: bool = False) -> type[TextAdversary]:
    """Make an adversary class of a perturbation class. It draws only words that tests never use."""
    overrides: list[Any] = [
        (setting.name, setting.type, field(default="training"))
        for setting in fields(kind)
        if setting.name == "part"
    ]
    if taken := {setting.name for setting in fields(kind)} & {
        setting.name for setting in fields(TextAdversary)
    }:
        raise AdvcorefError(
            f"{kind.__name__} cannot be an adversary while it has a setting named {min(taken)}."
        )
    bases, described = (_Worst if worst else TextAdversary, kind), {"__doc__": kind.__doc__}
    subclass: Any = make_dataclass(kind.__name__, overrides, bases=bases, namespace=described, frozen=True)
    subclass.__module__ = __name__
    return subclass  # type: ignore[no-any-return]


@cache
def worst_of(recipe: type[TextAdversary]) -> type[TextAdversary]:
    """Make a version of a recipe, such as `robust`, that trains on the copy with the highest loss."""
    return type(recipe.__name__, (recipe,), {"worst": True, "__doc__": recipe.__doc__})


class Augmentation:
    """The perturbations of one spec, as one adversary. They agree on the settings of `TextAdversary`."""

    def __init__(self, members: Sequence[tuple[str, Any]]):
        self.perturbations = PerturbationSet(tuple(members))
        chosen = {setting.name: getattr(members[0][1], setting.name) for setting in fields(TextAdversary)}
        self.settings = (_Worst if any(member.worst for _, member in members) else TextAdversary)(**chosen)
        self.language: str | None = None
        self._made_from: object = None
        self._copies: dict[int, list[Changed]] = {}

    def use_language(self, language: str) -> None:
        """Tell the perturbations the training text's language, or raise if one of them is for another."""
        self.perturbations.check_language(language)
        self.language = language

    @property
    def is_by_window(self) -> bool:
        """Whether changed text is chosen for each window, and not for whole documents."""
        return self.settings.worst or self.settings.consistency > 0

    @property
    def is_fresh(self) -> bool:
        """Whether no copy is used twice, so that caching its features would only fill the disk."""
        return not self.settings.variants

    def variants(self, train: Sequence[Document], *, seed: int = 0, epoch: int = 0) -> list[list[Changed]]:
        """The copies that an epoch draws on. Unless they are fresh, all epochs and runs share them."""
        seeds = self._seeds(seed, epoch)
        return [self._kept_copy(train, seeds, number) for number in range(len(seeds))]

    def changed(self, train: Sequence[Document], *, seed: int, epoch: int) -> list[Changed]:
        """An epoch's documents: a `share` of them from one of the copies, and the others as they are."""
        if self.is_by_window:
            raise AdvcorefError("worst-of and consistency need a model's loss, so only `train` can use them.")
        random, seeds, documents = Random(f"{seed} {epoch}"), self._seeds(seed, epoch), list[Changed]()
        for copy in self._kept_copy(train, seeds, (seed + epoch) % len(seeds)):
            is_changed = random.random() < self.settings.share
            documents += [copy] if is_changed else (Changed.edited(n, train[n]) for n in copy.word_maps)
        return documents

    def rewrite(self, train: Sequence[Document], *, seed: int, epoch: int) -> Sequence[Document]:
        """What the trainer cuts into windows. With `is_by_window`, it chooses among `variants` afterwards."""
        if self.is_by_window:
            return train
        return [changed.document for changed in self.changed(train, seed=seed, epoch=epoch)]

    def _seeds(self, seed: int, epoch: int) -> list[int]:
        if not self.is_fresh:
            return [FIRST_SEED + number for number in range(self.settings.variants)]
        random = Random(f"copies {seed} {epoch}")
        return [FIRST_SEED + random.getrandbits(30) for _ in range(self.settings.choices)]

    def _kept_copy(self, train: Sequence[Document], seeds: list[int], number: int) -> list[Changed]:
        """Each copy is made when it is first needed, and kept until the text or the seeds change."""
        if self._made_from != (source := (tuple(train), seeds, self.language)):
            self._made_from, self._copies = source, {}
        if number not in self._copies:
            self._copies[number] = self._copy(train, seeds[number])
        return self._copies[number]

    def _copy(self, train: Sequence[Document], seed: int) -> list[Changed]:
        if not self.settings.one_each:
            return self.perturbations.apply(train, seed, self.language)
        members = self.perturbations.members
        # Each document starts at a random perturbation, and its copies take the next ones in turn.
        turns = [
            (Random(document.doc_key).randrange(len(members)) + seed) % len(members) for document in train
        ]
        groups = (
            (
                PerturbationSet((member,)),
                [number for number, document_turn in enumerate(turns) if document_turn == turn],
            )
            for turn, member in enumerate(members)
        )
        return apply_to_some(groups, train, seed, self.language)


def apply_to_some(
    groups: Iterable[tuple[PerturbationSet, Sequence[int]]],
    documents: Sequence[Document],
    seed: int,
    language: str | None,
) -> list[Changed]:
    """The changed corpus, where each group's perturbations act on the documents with its numbers."""
    changed = [
        replace(copy, word_maps={numbers[n]: moved for n, moved in copy.word_maps.items()})
        for perturbations, numbers in groups
        if numbers
        for copy in perturbations.apply([documents[n] for n in numbers], seed, language)
    ]
    return sorted(changed, key=lambda copy: min(copy.word_maps))
