"""Two CPU processes over gloo, against one process that accumulates two passes."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import tiny
from safetensors.torch import load_file
from torch.testing import assert_close
from transformers import XLNetConfig, XLNetModel

from advcoref.adversarial.sets import adversary_names
from advcoref.core.runs import Run
from advcoref.data.formats import write_documents

CASES = {name: ["--adversary", name] for name in adversary_names()} | {
    "text": ["--adversary", "typos+fgsm-span"],
    "worst": ["--adversary", "worst-of:disfluencies:consistency=1"],
    "tuned": ["--adversary", "fgsm-input", "--set", "model.tune_encoder=true"],
    "adapters": ["--adversary", "awp", "--tune", "lora:2", "--set", "schedule.frozen_epochs=1"],
    "fresh noise": ["--adversary", "typos", "--tune", "all:1"],
    "unused weights": ["--encoder", "XLNET", "--set", "model.tune_encoder=true"],
    "lee2018": ["--adversary", "fgsm-span", "--preset", "lee2018"],
}
if not os.environ.get("ADVCOREF_DATA"):
    del CASES["robust"]  # it needs word lists


def options(name, folder):
    return [option.replace("XLNET", str(folder / "xlnet")) for option in CASES[name]]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def launched(tiny_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("distributed")
    documents = tiny.documents(13)
    (folder / "data").mkdir()
    # Odd counts, which do not divide between two processes.
    for split, part in {"train": documents[:7], "dev": documents[7:10], "test": documents[10:]}.items():
        write_documents(part, folder / "data" / f"{split}.jsonl")
    flags = [*tiny.flags(tiny_encoder), "--data", str(folder / "data"), "--max-steps", "4"]
    shutil.copytree(tiny_encoder, folder / "xlnet")  # its segment and mask embeddings get no gradient
    XLNetModel(XLNetConfig(vocab_size=400, d_model=16, n_layer=1, n_head=2, d_inner=16)).save_pretrained(
        folder / "xlnet"
    )
    commands = [[*flags, *options(name, folder), "--out", str(folder / "runs" / name)] for name in CASES]
    (folder / "commands.json").write_text(json.dumps(commands))
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node", "2", "--master-addr", "127.0.0.1"]
    script = [Path(__file__).with_name("two_processes.py"), folder / "runs", folder / "commands.json"]
    process = subprocess.run(
        [sys.executable, *launcher, "--master-port", str(free_port()), *script],
        env={**os.environ, "ACCELERATE_USE_CPU": "1", "GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert process.returncode == 0, process.stderr
    return folder, flags, process.stdout


@pytest.mark.parametrize("name", CASES)
def test_two_processes_equal_one_that_accumulates(cli, launched, tmp_path, name):
    folder, flags, _ = launched
    assert (
        cli(
            "train", *flags, *options(name, folder), "--set", "schedule.accumulate=2", "--out", tmp_path
        ).status
        == 0
    )
    two, single = Run(folder / "runs" / name), Run(tmp_path)
    assert two.read_record().setup["processes"] == 2
    assert_close(*(load_file(run.path / "model.safetensors") for run in (two, single)), rtol=0, atol=1e-4)
    for result, expected in zip(two.read_results().values(), single.read_results().values(), strict=True):
        assert result["scores"]["documents"] == 3
        assert result["scores"]["conll_f1"] == pytest.approx(expected["scores"]["conll_f1"])


def test_only_one_process_writes_or_reports(launched):
    folder, _, stdout = launched
    assert json.loads((folder / "writes-0.json").read_text())
    assert json.loads((folder / "writes-1.json").read_text()) == []
    assert stdout.count("Saved in") == len(CASES)
