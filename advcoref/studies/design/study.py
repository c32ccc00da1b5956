"""What an ablation is to find out: its test sets, its repeats and its contrasts. `[study]` in a TOML file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from os import PathLike, fspath
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from ...core.errors import AdvcorefError, unknown
from ...core.settings import build
from ...evaluation.catalogue import check_challenges
from ...evaluation.suite import Suite, perturbed_entry
from ...perturbations.sets import is_perturbation, parse_perturbation
from .arms import Arm, find_arm

MARGIN = 1.0  # in points of F1

Margin = Annotated[float, Field(gt=0, allow_inf_nan=False, strict=True)]
Repeats = Annotated[int, Field(ge=1, le=100, strict=True)]
OneOrTwo = Annotated[tuple[str, ...], Field(min_length=1, max_length=2)]


@dataclass(frozen=True)
class Contrast:
    """The first arm minus the second, on the first test set minus the second."""

    name: str
    arms: OneOrTwo
    tests: OneOrTwo = ("original",)
    figure: str | None = None  # by default the test set's main one
    margin: Margin | None = None  # by default the study's


@dataclass(frozen=True)
class Study:
    arms: tuple[str, ...] = ()  # the baseline first
    corpora: tuple[str, ...] = ()  # to train on, each in an ablation of its own
    vary: dict[str, tuple[Any, ...]] = field(default_factory=dict)  # what a sweep tries for each setting
    seeds: Repeats = 3
    folds: Annotated[int, Field(ge=2, le=100, strict=True)] | None = None
    renamings: Repeats = 3
    perturbations: tuple[str, ...] = ()
    challenges: tuple[str, ...] = ()
    other_corpora: tuple[str, ...] = ()  # to test on
    only: bool = False  # no arm but the baseline, and no test set but the corpus's, is added unasked
    margin: Margin = MARGIN  # a difference smaller than this does not matter
    contrasts: tuple[Contrast, ...] = ()


class PlannedContrast(NamedTuple):
    name: str
    arms: tuple[int, ...]  # indices into the ablation's arms
    tests: tuple[str, ...]  # keys of the suite's entries
    figure: str
    margin: float


def make_study(table: object, flags: Mapping[str, Any]) -> Study:
    """From a file's `[study]` table and the flags. A flag adds to a list, or else wins unless it is None.

    The flag `vary` is a list of tables, each of which adds to the sweep.
    """
    if not isinstance(table, Mapping):
        raise AdvcorefError("study is a table: write [study], with its settings under it.")
    contrasts = table.get("contrasts", [])
    if not (isinstance(contrasts, list) and all(isinstance(item, Mapping) for item in contrasts)):
        raise AdvcorefError("Write each contrast as a table, under a line [[study.contrasts]].")
    values = {**table, "contrasts": [build(Contrast, item, "contrast") for item in contrasts]}
    values["vary"] = dict(_sweep(values.get("vary", {})))
    written = build(Study, values, "[study]")
    for name, value in flags.items():
        if name == "vary":
            for setting, tried in chain(*map(_sweep, value)):
                values[name][setting] = (*values[name].get(setting, ()), *tried)
        elif value is not None:
            values[name] = (*getattr(written, name), *value) if isinstance(value, list | tuple) else value
    study = build(Study, values, "study")
    check_challenges(study.challenges)
    for spec in study.perturbations:
        parse_perturbation(spec)
    if len({contrast.name for contrast in study.contrasts}) < len(study.contrasts):
        raise AdvcorefError("Two contrasts have the same name. Give each its own.")
    return study


def _sweep(table: object, prefix: str = "") -> Iterator[tuple[str, tuple[Any, ...]]]:
    """Each setting's full name and values. TOML reads `model.dropout = [...]` as a table in a table."""
    if not isinstance(table, Mapping):
        raise AdvcorefError("vary is a table, with a list of values for each setting, as in eps = [0.5, 1].")
    for name, values in table.items():
        if isinstance(values, Mapping):
            yield from _sweep(values, f"{prefix}{name}.")
            continue
        if not (tried := as_tuple(values)):
            raise AdvcorefError(f"Give {prefix}{name} some values to try.")
        yield prefix + name, tuple(fspath(value) if isinstance(value, PathLike) else value for value in tried)


def as_tuple(items: Any) -> tuple[Any, ...]:
    """Several things, one or None, as a tuple."""
    if items is None:
        return ()
    return tuple(items) if isinstance(items, Iterable) and not isinstance(items, str) else (items,)


def plan_contrasts(study: Study, arms: Sequence[Arm], suite: Suite) -> list[PlannedContrast]:
    """Checks the contrasts against the arms and the test sets, before anything is trained."""
    planned: dict[object, PlannedContrast] = {}  # by what they measure, whichever way round
    for contrast in study.contrasts:
        try:
            plan = _plan(contrast, arms, suite, contrast.margin or study.margin)
            first = planned.setdefault((frozenset(plan.arms), frozenset(plan.tests), plan.figure), plan)
            if first is not plan:
                raise AdvcorefError(f"It is the same difference as {first.name!r}, so leave one out.")
        except AdvcorefError as error:
            raise AdvcorefError(f"In the contrast {contrast.name!r}: {error}") from error
    return list(planned.values())


def _plan(contrast: Contrast, arms: Sequence[Arm], suite: Suite, margin: float) -> PlannedContrast:
    chosen = tuple(arms.index(find_arm(spec, arms)) for spec in contrast.arms)
    keys = tuple(_test_key(name, suite) for name in contrast.tests)
    if len(chosen) == len(keys) == 1 or chosen[1:] == chosen[:1] or keys[1:] == keys[:1]:
        raise AdvcorefError("Name two different arms, or two different test sets, or both.")
    test_sets = [
        (entry, benchmark.test_set) for entry, benchmark in suite.benchmarks.items() if entry.key in keys
    ]
    if len({(entry.corpus, len(test_set.documents)) for entry, test_set in test_sets}) > 1:
        raise AdvcorefError("Its test sets must be versions of the same documents, one for one.")
    task = test_sets[0][1].task
    if (figure := contrast.figure or task.main_figure) not in task.labels:
        raise unknown("figure", figure, task.labels)
    return PlannedContrast(contrast.name, chosen, keys, figure, margin)


def _test_key(name: str, suite: Suite) -> str:
    keys = {entry.key.split(":", 1)[-1]: entry.key for entry in reversed(list(suite.benchmarks))}
    if name not in keys and is_perturbation(name):
        name = perturbed_entry(name).title
    if name not in keys:
        raise unknown("test set", name, keys)
    return keys[name]
