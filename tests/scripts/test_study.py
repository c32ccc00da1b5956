import copy
import shutil
import sys
from pathlib import Path
from statistics import fmean

import pytest
import tiny

from advcoref import AdvcorefError
from advcoref.registry import parse_adversary

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "scripts" / "study"))

import contrasts  # noqa: E402
import design  # noqa: E402
import page  # noqa: E402
import running  # noqa: E402


@pytest.fixture(scope="module")
def records():
    return running.read_records(ROOT / "results" / "study")


@pytest.fixture
def study(cli, tiny_encoder, tmp_path):
    """Carries out a trial on starter, in this process, and returns the commands that it took."""

    def carry_out(trial, fail_at=None):
        commands = []

        def advcoref(arguments):
            commands.append(arguments[0])
            if len(commands) == fail_at:
                raise AdvcorefError("stopped")
            shrunk = [*tiny.flags(tiny_encoder), "--max-steps=20"] if arguments[0] == "train" else []
            return cli(*(a.replace("=gap", "=starter-gap") for a in arguments), *shrunk, "--json").json

        running.carry_out(trial, tmp_path / "runs", tmp_path / "results", advcoref)
        return commands

    return carry_out


def test_a_trial_carries_on_and_never_mixes_two_trainings(study, tmp_path):
    def record():
        return running.read_records(tmp_path / "results")[trial.name]

    trial = next(trial for trial in design.trials({}) if trial.name == "noise-seed0")
    with pytest.raises(AdvcorefError, match="stopped"):
        study(trial, fail_at=5)
    first = record()
    assert trial.lacking(first) == ["gap_renamed", "site"]

    assert study(trial) == ["train", "evaluate", "attack"]
    results = record()["results"]
    assert record()["started"] == first["started"]
    assert [(results[key]["kind"], results[key]["variant"]) for key in design.TEST_SETS] == [
        (kind, variant) for kind in ("clusters", "gap") for variant in (None, "no-leakage")
    ]
    assert results["original"]["split"] == "test"
    assert str(tmp_path) not in str(record()["results"])

    shutil.rmtree(tmp_path / "runs")
    study(design.StudyRun(trial.name, trial.options, {}))
    assert record()["results"] == {}


def test_only_the_winner_on_dev_meets_a_test_set():
    def tested(searched, best="vat"):
        arms = (*design.ARMS, *searched)
        found = {design.name_of(arm, 0): {"summary": {"dev_f1": 60 + (arm == best)}} for arm in arms}
        return [trial.name for trial in design.trials(found) if "gap" in trial.measurements]

    main = tested([])
    assert sorted(main) == sorted(design.name_of(arm, seed) for arm in design.ARMS for seed in range(3))
    assert tested(design.SEARCH[:-1]) == main
    assert tested(design.SEARCH) == [*main, "vat-seed0", "vat-seed1", "vat-seed2"]
    assert tested(design.SEARCH, best="fgsm-input") == main


def test_the_arms_are_all_different_adversaries():
    arms = (*design.ARMS, *design.SEARCH)
    assert len({parse_adversary(arm).spec for arm in arms}) == len(arms)


def test_the_results_page_shows_the_stored_figures(records):
    text = (ROOT / "docs" / "results.md").read_text("utf-8")
    blanked = page.BLOCK.sub(r"\1\3", text)
    assert blanked != text
    assert page.filled(blanked, records) == text


@pytest.mark.parametrize(("key", "renamed"), contrasts.RENAMED.items())
def test_contrasts_from_counts_equal_those_from_the_printed_scores(records, key, renamed):
    arms = contrasts.finished_arms(records)

    def mean(arm, test_set):
        scores = [record["results"][test_set]["scores"] for record in arms[arm].values()]
        return fmean(own["overall"]["f1"] if "gap" in test_set else own["conll_f1"] for own in scores)

    cost, cost_with_fgsm = (mean(arm, renamed) - mean(arm, key) for arm in ("none", "fgsm-span"))
    assert contrasts.renaming_cost(arms, "none", key).difference == pytest.approx(cost)
    assert contrasts.extra_gain(arms, key).difference == pytest.approx(cost_with_fgsm - cost)
    gain = contrasts.difference(arms, "none", "fgsm-span", key).difference
    assert gain == pytest.approx(mean("fgsm-span", key) - mean("none", key))


def test_runs_on_another_schedule_are_not_compared(records):
    changed = copy.deepcopy(records)
    changed["none-seed1"]["settings"]["schedule"]["epochs"] += 1
    with pytest.raises(AdvcorefError, match="--adversary=none --seed=1"):
        contrasts.finished_arms(changed)
