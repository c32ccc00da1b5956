"""An ablation's figures, as `ablation.json` holds them: no text of the corpus, and no local paths."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, ClassVar, Literal, Self

from pydantic import Field

from ...evaluation.store import Typed, read_file

FILE = "ablation.json"

Finding = Literal["helps", "hurts", "higher", "lower", "equivalent", "undecided"]

# Format version 1 stored only a `verdict`, from which a finding and its reason follow.
_FINDINGS: dict[Any, Any] = {"better": "helps", "worse": "hurts"}
_REASONS: dict[Any, str] = {"undecided": "a verdict takes at least two paired seeds and two documents"}


class Difference(Typed):
    difference: float
    interval: tuple[float, float]


class DifferenceWithoutDev(Difference):
    documents: int


class Comparison(Difference):
    covers: list[str]  # what the interval allows for: seeds, documents or both
    p: float
    p_holm: float
    needed: float  # the difference that would be beyond noise, whatever the other p-values are
    verdict: Literal["better", "worse", "noise", "undecided"]  # a coarser form of `finding`
    finding: Finding = Field(default_factory=lambda stored: _FINDINGS.get(stored.get("verdict"), "undecided"))
    margin: float = 0
    noise: dict[str, Any] = Field(default_factory=dict)  # the other fields of its Effect
    cannot_tell: str | None = Field(default_factory=lambda stored: _REASONS.get(stored.get("verdict")))
    without_dev: DifferenceWithoutDev | None = None

    @property
    def is_significant(self) -> bool:
        return self.finding not in ("equivalent", "undecided")


class ContrastLabel(Typed, extra="forbid"):
    """Stands alone for a contrast that failed runs left without figures."""

    name: str
    arms: list[str]
    tests: list[str]
    figure: str


class MeasuredContrast(Comparison, ContrastLabel, extra="allow"):
    pass


class Spread(Typed):
    mean: float
    std: float | None
    by_seed: list[float]
    versus_baseline: Comparison | None = None

    @classmethod
    def of(cls, values: Sequence[float]) -> Self:
        return cls(mean=fmean(values), std=stdev(values) if len(values) > 1 else None, by_seed=list(values))


class GenreScore(Typed):
    documents: int
    conll_f1: float


class ArmSummary(Typed):
    name: str
    seeds: list[int]
    runs: list[str]  # the names of their folders
    dev_f1: Spread
    training_seconds: float | None = None
    figures: dict[str, dict[str, Spread]]  # by test set and figure, the main figure first
    genres: dict[str, GenreScore]


class TestSetSummary(Typed):
    """A task may add fields, and so do perturbations and folds."""

    title: str
    corpus: str
    split: str | None
    kind: str
    data_hash: str
    size: int
    renamings: int


class SweptSetting(Typed):
    name: str
    dev_f1: Spread
    chosen: bool


class FailedRun(Typed):
    name: str
    seed: int
    fold: int | None = None


class Summary(Typed):
    """Before version 3, p was corrected for the arms on one test set, and again if it was a contrast's."""

    FORMAT_VERSION: ClassVar[int] = 3

    format_version: int
    advcoref: str
    corpus: str
    settings: dict[str, Any]  # the baseline's preset, and its tables `model` and `schedule`
    seeds: list[int]
    folds: int | None = None
    margin: float = 0  # format version 1 had none, and so found nothing equivalent
    baseline: str
    test_sets: dict[str, TestSetSummary]
    left_out: list[str]
    arms: list[ArmSummary]
    contrasts: list[MeasuredContrast | ContrastLabel] = Field(default_factory=list)
    sweep: list[SweptSetting]
    failed: list[FailedRun]
    caveats: list[str]

    @property
    def measured_contrasts(self) -> list[MeasuredContrast]:
        return [contrast for contrast in self.contrasts if isinstance(contrast, MeasuredContrast)]

    def comparisons(self) -> Iterator[tuple[str, str, Comparison]]:
        """A test set's title, an arm's name, and how its main figure there compares with the baseline's."""
        for key, test_set in self.test_sets.items():
            for arm in self.arms:
                if versus := next(iter(arm.figures[key].values())).versus_baseline:
                    yield test_set.title, arm.name, versus


def read_summary(folder: Path) -> Summary:
    return read_file(folder / FILE, Summary)
