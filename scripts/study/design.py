"""Which runs the study has, and what is measured on each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from advcoref.runs import slug

PRESET = "--preset=base-v1"
SEEDS = (0, 1, 2)
BASELINE, REFERENCE = "none", "fgsm-span"
ARMS = (BASELINE, REFERENCE, "fgsm-char", "noise", "fgsm-input")  # at the paper's eps and alpha, the defaults
SEARCH = (
    "fgsm-span:eps=0.3",
    "fgsm-span:norm=global",
    "fgsm-span:eps=3",
    "pgd-span",
    "vat",
    "name-swap",
    "name-swap+fgsm-span",
    "fgsm-input:eps=0.05,relative=true",
)
OTHERS = {
    "lee2017": ("--preset=lee2017", "--epochs=2", "--set=schedule.evaluate_every=0"),
    "lee2018": ("--preset=lee2018", "--epochs=2", "--set=schedule.evaluate_every=0"),
    "litbank": (PRESET, "--data=litbank", f"--adversary={REFERENCE}"),
}

Command = tuple[str, ...]  # the run's folder goes after the first word
Records = Mapping[str, Mapping[str, Any]]  # by trial

TEST_SETS: dict[str, Command] = {
    "original": ("evaluate",),
    "no_leakage": ("evaluate", "--no-leakage"),
    "gap": ("evaluate", "--data=gap"),
    "gap_renamed": ("evaluate", "--data=gap", "--no-leakage", "--seeds=1"),
}
CLOSER_LOOK: dict[str, Command] = {"winobias": ("evaluate", "--data=winobias"), "attack": ("attack",)}


@dataclass(frozen=True)
class StudyRun:
    name: str
    options: Sequence[str]  # of `advcoref train`
    measurements: Mapping[str, Command]

    def lacking(self, record: Mapping[str, Any]) -> list[str]:
        return [key for key in self.measurements if key not in record["results"]]


def name_of(arm: str, seed: int) -> str:
    return f"{slug(arm)}-seed{seed}"


def winner(records: Records) -> str | None:
    """The best on dev, once all have run. An arm at the paper's settings can win too."""
    candidates = (*ARMS[1:], *SEARCH)
    if any(name_of(arm, 0) not in records for arm in candidates):
        return None
    return max(candidates, key=lambda arm: records[name_of(arm, 0)]["summary"]["dev_f1"])


def trials(records: Records) -> list[StudyRun]:
    """Those that the paper's claims rest on come first. Of the search, only a winner meets a test set."""
    best = winner(records)
    return [
        *(_tested(arm, seed) for seed in SEEDS for arm in ARMS[:2]),
        *(_tested(arm, seed) for arm in ARMS[2:] for seed in SEEDS),
        *(StudyRun(name_of(arm, 0), _options(arm, 0), {}) for arm in SEARCH if arm != best),
        *(_tested(best, seed) for seed in SEEDS if best in SEARCH),
        *(StudyRun(name, options, {"original": TEST_SETS["original"]}) for name, options in OTHERS.items()),
    ]


def unfinished(records: Records) -> list[StudyRun]:
    return [t for t in trials(records) if t.name not in records or t.lacking(records[t.name])]


def _tested(arm: str, seed: int) -> StudyRun:
    measurements = dict(TEST_SETS)
    if seed == 0 and arm in ARMS[1:]:  # for the length of a row at the arm's site
        measurements["site"] = ("attack", "--split=dev", f"--adversary={arm}", "--eps=1")
    if seed == 0 and arm in (BASELINE, REFERENCE):
        measurements |= CLOSER_LOOK
    return StudyRun(name_of(arm, seed), _options(arm, seed), measurements)


def _options(arm: str, seed: int) -> Command:
    return PRESET, f"--adversary={arm}", f"--seed={seed}"
