"""A run survives whatever stops it. Each fault here strikes a real process."""

import os
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import forked
import pytest
import tiny
import torch
from safetensors.torch import load_file
from torch.testing import assert_close

from advcoref.core.runs import Run
from advcoref.data.formats import write_documents
from advcoref.training.checkpoint import Checkpoint
from advcoref.training.objective import Objective

PLUGIN = """
from dataclasses import dataclass
import torch
from advcoref import Adversary

@dataclass(frozen=True)
class Poison(Adversary):
    site = "spans"
    size: float

    def perturb(self, probe):
        return torch.full_like(probe.values, self.size if probe.step == 12 else 0)

class Glutton(Adversary):
    site = "spans"

    def perturb(self, probe):
        return torch.empty(2**60, dtype=torch.uint8)
"""


@pytest.fixture(scope="module")
def flags(tiny_encoder, tmp_path_factory):
    """Three epochs of ten steps, under an adversary that draws random numbers."""
    data = tmp_path_factory.mktemp("data") / "mine.jsonl"
    write_documents(tiny.documents(12), data)
    return [*tiny.flags(tiny_encoder), "--data", str(data), "--adversary", "noise", "--epochs", "3"]


@pytest.fixture(scope="module")
def unbroken(flags, tmp_path_factory):
    from advcoref_cli.main import app

    run = Run(tmp_path_factory.mktemp("unbroken"))
    app(["train", *flags, "--out", str(run.path)], standalone_mode=False)
    return run


@pytest.fixture(scope="module")
def stopped(flags, tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("stopped") / "a run é")
    return run, sabotage("SIGTERM", 14, *flags, "--out", run.path)


def sabotage(fault, call, *arguments):
    return forked.start(Path(__file__).with_name("saboteur.py"), fault, call, *arguments)()


def assert_resumes(cli, run, unbroken):
    assert cli("train", "--resume", "--out", run.path).status == 0
    assert_close(
        *(load_file(finished.path / "model.safetensors") for finished in (run, unbroken)), rtol=0, atol=1e-6
    )
    for row, expected in zip(run.read_history(), unbroken.read_history(), strict=True):
        for name in ("step", "epoch", "dev_f1", "clean_loss", "adversarial_loss"):
            assert row[name] == pytest.approx(expected[name])
    assert {path.name for path in run.path.iterdir()} == {path.name for path in unbroken.path.iterdir()}


@pytest.mark.parametrize(
    ("fault", "call"), [("SIGKILL", 4), ("SIGKILL", 25), ("mid-checkpoint", 2), ("mid-model", 1)]
)
def test_kill_9_then_resume(cli, flags, unbroken, tmp_path, fault, call):
    assert sabotage(fault, call, *flags, "--out", tmp_path).returncode == -9
    assert not (tmp_path / "config.json").exists()
    assert_resumes(cli, Run(tmp_path), unbroken)


def test_sigterm_saves_that_very_step_and_prints_the_command(cli, stopped, unbroken, tmp_path):
    run, process = stopped
    assert process.returncode == 143
    assert f"advcoref train --resume --out '{run.path}'" in process.stderr
    assert Checkpoint.load(run.checkpoint).state.step == 14
    assert_resumes(cli, Run(shutil.copytree(run.path, tmp_path / "copy")), unbroken)


def test_ctrl_c_on_an_epochs_last_step(cli, flags, unbroken, tmp_path):
    process = sabotage("SIGINT", 10, *flags, "--out", tmp_path)
    assert (process.returncode, "--resume" in process.stderr, "Traceback" in process.stderr) == (
        130,
        True,
        False,
    )
    assert_resumes(cli, Run(tmp_path), unbroken)


def test_a_full_disk_leaves_the_last_checkpoint(cli, flags, unbroken, tmp_path):
    process = sabotage("full-disk", 15, *flags, "--out", tmp_path)
    assert process.returncode == 2
    assert f"Could not write {tmp_path / 'checkpoint.safetensors'}" in process.stderr
    assert Checkpoint.load(Run(tmp_path).checkpoint).state.step == 10
    assert_resumes(cli, Run(tmp_path), unbroken)


def test_a_resume_with_other_settings_or_data_is_refused(cli, stopped, tmp_path):
    run = Run(shutil.copytree(stopped[0].path, tmp_path / "copy"))
    saved = run.checkpoint.read_bytes()
    write_documents(tiny.documents(12, words=41), tmp_path / "edited.jsonl")
    changes = {
        "seed was 0 and is now 3": ["--seed", 3],
        "schedule.epochs was 3 and is now 4": ["--epochs", 4],
        "data.train was": ["--data", tmp_path / "edited.jsonl"],
    }
    for message, arguments in changes.items():
        outcome = cli("train", "--resume", "--out", run.path, *arguments)
        assert (outcome.status, message in outcome.stderr) == (2, True)
    assert run.checkpoint.read_bytes() == saved

    run.checkpoint.write_bytes(saved[:-100])
    assert "checkpoint.safetensors: is damaged" in cli("train", "--resume", "--out", run.path).stderr


def test_two_runs_share_an_empty_cache_but_never_a_folder(flags, unbroken, tmp_path):
    def start(out):
        cache = str(tmp_path / "cache")
        return forked.start("advcoref_cli", "train", *flags, "--out", tmp_path / out, ADVCOREF_CACHE=cache)

    processes = [wait() for wait in [start("shared"), start("shared"), start("apart")]]
    assert sorted(process.returncode for process in processes) == [0, 0, 2]
    assert sum("Choose another --out" in process.stderr for process in processes) == 1
    for out in ("shared", "apart"):
        weights = (load_file(folder / "model.safetensors") for folder in (tmp_path / out, unbroken.path))
        assert_close(*weights, rtol=0, atol=1e-5)


def test_a_folder_in_use_cannot_be_resumed(cli, stopped):
    with stopped[0].locked():
        assert "Another process is using" in cli("train", "--resume", "--out", stopped[0].path).stderr


@pytest.mark.parametrize(
    ("size", "message"), [("1e38", "The adversarial loss is nan"), ("nan", "perturbation that is not finite")]
)
def test_a_non_finite_loss_names_its_cause_and_is_never_saved(cli, flags, tmp_path, size, message):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    outcome = cli(
        "train", *flags, "--adversary", f"{tmp_path}/plugin.py:Poison:size={size}", "--out", tmp_path / "run"
    )
    assert outcome.status == 2
    assert all(part in outcome.stderr.splitlines()[-1] for part in (message, "Poison", "at step 13"))
    stored = Checkpoint.load(Run(tmp_path / "run").checkpoint)
    assert all(torch.isfinite(weight).all() for weight in stored.weights.values())
    assert not (tmp_path / "run" / "model.safetensors").exists()


def test_out_of_memory_names_the_setting_to_lower(cli, flags, tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    outcome = cli("train", *flags, "--adversary", f"{tmp_path}/plugin.py:Glutton", "--out", tmp_path / "run")
    assert (outcome.status, "lower schedule.window_words" in outcome.stderr) == (2, True)


def test_a_run_that_ran_out_of_memory_goes_on_in_smaller_passes(cli, flags, tmp_path, monkeypatch):
    forward, run = Objective.forward, Run(tmp_path / "run")

    def cramped(objective, batch, *rest, **progress):
        if progress["step"] >= 6 and len(batch.documents) > 1:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return forward(objective, batch, *rest, **progress)

    monkeypatch.setattr(Objective, "forward", cramped)
    outcome = cli("train", *flags, "--set=schedule.batch_size=2", "--out", run.path)
    assert (outcome.status, Checkpoint.load(run.checkpoint).state.step) == (2, 5)
    advice = shlex.split(outcome.stderr[outcome.stderr.index("--resume") :])
    assert cli("train", *advice[:-2]).status == 2  # half the windows would be another run
    assert cli("train", *advice, "--json").json["steps"] == 15


def test_a_silent_network_gives_a_message_and_no_hang(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:  # it accepts, and never answers
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}", "HF_HUB_ETAG_TIMEOUT": "1"}
        process = subprocess.run(
            [sys.executable, "-m", "advcoref_cli", "train", "--data", "starter", "--out", tmp_path / "run"],
            env={**os.environ, **hub, "HF_HUB_OFFLINE": "0", "HF_HOME": str(tmp_path / "home")},
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert (process.returncode, len(process.stderr.splitlines())) == (2, 1)
    assert "the Hub cannot be reached" in process.stderr
    assert not (tmp_path / "run").exists()
