"""An ablation that release 0.3.0 began. The fixture has its folders, with only each run's run.json."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from advcoref.api.settings import setting_layers
from advcoref.core.runs import Run
from advcoref.studies.design import folders
from advcoref.studies.design.jobs import make_design
from advcoref.studies.design.study import make_study
from advcoref.studies.running.ablation import Ablation

FIXTURES = Path(__file__).parents[1] / "fixtures"
HOME = Path("runs/ablation-base-starter-14cc8eea")


@pytest.fixture(autouse=True)
def upgraded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(FIXTURES / "ablation-0.3.0", "runs")
    shutil.copytree(FIXTURES / "ready" / "encoder", "encoder")
    monkeypatch.setattr(folders, "version", lambda _: "99")


def ablation(*layers, seeds=1, **options):
    """With the settings that the runs had, whatever their preset has become."""
    recorded = setting_layers({"config": next((FIXTURES / "ablation-0.3.0").glob("*/none-*"))})
    study = make_study({"seeds": seeds, "renamings": 1}, {})
    return Ablation(make_design([*recorded, *layers], [], study), **options)


@pytest.mark.parametrize("out", [None, HOME])
def test_its_runs_are_reused_and_new_ones_join_them(out, caplog):
    plan = ablation(seeds=2, out=out).plan
    assert plan.folder == HOME
    assert [job.finished for job in plan.jobs] == [True, True, False, False]
    assert all(part in plan.caveats[-1] for part in ("2 of the 4", "0.3.0"))
    assert plan.caveats[-1] in caplog.text and str(HOME) not in caplog.text


def test_an_unfinished_run_is_resumed():
    run = Run(next(HOME.glob("none-*")))
    run.write_record(replace(run.read_record(), finished=None))
    assert [job.run for job in ablation().pending] == [run]


def test_its_shards_are_merged():
    merged = ablation(out=Path("whole"), merge=[HOME])
    with merged.locked():
        merged.merge()
    assert not merged.pending


@pytest.mark.parametrize(
    ("layer", "reused"),
    [
        ({"eps": 2}, [True, False]),
        ({"schedule": {"max_steps": 3}}, [False, False]),
        ({"model": {"recase": True}}, [False, False]),  # the runs lack it, and so had its default
        ({"model": {"recase": False}}, [True, True]),
    ],
)
def test_runs_with_other_settings_are_passed_over_with_a_notice(layer, reused, caplog):
    assert [job.finished for job in ablation(layer).plan.jobs] == reused
    assert (f"{reused.count(False)} run(s)" in caplog.text and str(HOME) in caplog.text) != all(reused)


@pytest.mark.parametrize("edit", ["data", "encoder"])
def test_runs_that_recorded_other_data_or_weights_are_passed_over(edit):
    record = (run := Run(next(HOME.glob("none-*")))).read_record()
    if edit == "data":
        record.data["splits"]["dev"]["hash"] = "other"
    else:
        record.setup["frozen_encoder_hash"] = "other"
    run.write_record(record)
    assert [job.finished for job in ablation().plan.jobs] == [False, True]
