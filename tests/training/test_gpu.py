"""Training and prediction on a CUDA device: `pytest -m gpu -n0`.

With ADVCOREF_REHEARSE_GPU=1 they run on a CPU with a GPU's batching, but for those that need the device.
"""

import json
import os
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import pytest
import tiny
import torch
from safetensors.torch import load_file
from torch.testing import assert_close

from advcoref.adversarial.sets import parse_adversary
from advcoref.core.runs import Run
from advcoref.model.devices import choose_device
from advcoref.model.placement import load_model
from advcoref.network.batching import VARIABLE
from advcoref.training.objective import Objective

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
pytestmark = [pytest.mark.gpu, *([] if os.environ.get("ADVCOREF_REHEARSE_GPU") else [needs_cuda])]

GRADIENT_ADVERSARIES = ["none", "fgsm-span", "fgsm-char", "fgsm-input", "pgd-span", "awp"]
OTHER_ADVERSARIES = ["noise", "vat", "freelb", "typos:variants=0", "worst-of:typos:consistency=1"]


@pytest.fixture(autouse=True)
def dense(monkeypatch):
    monkeypatch.setenv(VARIABLE, "dense")


def train(*arguments, script=("-m", "advcoref_cli", "train")):
    """In a process of its own, since accelerate takes one precision for a process's whole life."""
    command = [sys.executable, *script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600)


@pytest.fixture
def flags(tiny_encoder):
    return [*tiny.flags(tiny_encoder), "--tune=lora:2", "--set=schedule.batch_size=0", "--max-steps=8"]


@pytest.mark.parametrize("adversary", GRADIENT_ADVERSARIES)
def test_the_device_gives_the_cpus_loss_and_gradients(any_model, adversary, monkeypatch):
    documents, found = [tiny.linkable(any_model, document) for document in tiny.documents(3)], []
    for model, batching in ((any_model, "blocks"), (deepcopy(any_model).to(choose_device()), "dense")):
        monkeypatch.setenv(VARIABLE, batching)
        objective = Objective(model, parse_adversary(adversary, eps=0.3).perturbers, 0.6, 1.0)
        loss = objective(tiny.whole(model, documents)).total
        found.append((loss, tiny.gradients(model, loss)))
    assert_close(*found, check_device=False, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("precision", ["bf16", pytest.param("fp16", marks=needs_cuda)])
@pytest.mark.parametrize("adversary", GRADIENT_ADVERSARIES + OTHER_ADVERSARIES)
def test_each_adversary_learns_in_half_precision(flags, adversary, precision, tmp_path):
    options = ["--max-steps=40", "--set=schedule.evaluate_every=20", f"--set=schedule.precision={precision}"]
    process = train(*flags, *options, "--adversary", adversary, "--out", tmp_path)
    assert process.returncode == 0, process.stderr
    first, last = Run(tmp_path).read_history()
    assert last["mention_loss"] < first["mention_loss"]
    assert Run(tmp_path).read_record().setup["machine"]["device"] == choose_device().type


def test_a_stopped_run_resumes_up_to_rounding(flags, tmp_path):
    saboteur = (str(Path(__file__).with_name("saboteur.py")), "SIGTERM", "3")
    assert train(*flags, "--out", tmp_path / "unbroken").returncode == 0
    assert train(*flags, "--out", tmp_path / "stopped", script=saboteur).returncode == 143
    assert json.loads(train("--resume", "--out", tmp_path / "stopped", "--json").stdout)["steps"] == 8
    weights = (load_file(tmp_path / name / "model.safetensors") for name in ("unbroken", "stopped"))
    assert_close(*weights, rtol=0, atol=5e-3)


def test_predictions_are_the_cpus(trained_run, monkeypatch):
    documents = tiny.documents(3, words=120)
    found = load_model(trained_run, cache_features=False).resolve(documents)
    monkeypatch.setenv(VARIABLE, "blocks")
    assert found == load_model(trained_run, cache_features=False, device="cpu").resolve(documents)
    assert any(found)


@needs_cuda
def test_a_forward_pass_never_waits_for_the_device(tiny_encoder):
    model = tiny.model(**tiny.architectures(tiny_encoder)["lora"]).float().cuda()
    objective, documents = Objective(model, [], 0.6, 1.0), tiny.documents(3)
    objective(tiny.whole(model, documents))  # the first call sets libraries up
    torch.cuda.set_sync_debug_mode("error")
    try:
        loss = objective(tiny.whole(model, documents)).total
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert loss.isfinite()
