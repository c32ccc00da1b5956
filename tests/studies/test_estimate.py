from itertools import count
from types import SimpleNamespace

import pytest
import tiny
import torch

from advcoref.studies.running import estimate


@pytest.fixture
def steady_clock(monkeypatch):
    """By this clock, every kind of pass takes the same time."""
    monkeypatch.setattr(estimate, "time", SimpleNamespace(perf_counter=count().__next__))


@pytest.fixture
def estimated(cli, tiny_encoder, tmp_path):
    """The seconds that a dry run of `ablate` expects for each stage."""
    shared = [*tiny.flags(tiny_encoder), "--epochs=2", "--seeds=1", "--renamings=1", "--dry-run", "--json"]
    return lambda *flags: cli("ablate", *shared, "--out", tmp_path / "out", *flags).json["seconds"]


def test_the_estimate_counts_the_passes_over_other_copies(estimated, steady_clock):
    usual, tied, worst = (
        estimated("--adversary", f"{spec},share=1")["training"]
        for spec in ("typos:variants=3", "typos:consistency=1", "worst-of:typos:variants=3")
    )
    assert tied > usual
    assert worst - usual == pytest.approx(3 * (tied - usual))


@pytest.mark.skipif(torch.accelerator.is_available(), reason="runs share the GPU")
def test_the_estimate_times_one_run_on_its_share_of_the_cores(estimated, monkeypatch):
    cores, threads = torch.get_num_threads(), []

    def clock():
        threads.append(torch.get_num_threads())
        return len(threads)

    def seconds(jobs):
        threads.clear()
        return estimated("--seeds=4", f"--jobs={jobs}")["training"]

    monkeypatch.setattr(estimate, "time", SimpleNamespace(perf_counter=clock))
    torch.set_num_threads(2)
    try:
        alone = seconds(1)
        assert threads[-1] == 2
        assert seconds(2) == pytest.approx(alone / 2)
        assert (threads[-1], torch.get_num_threads()) == (1, 2)
        assert seconds(4) == pytest.approx(alone / 2)
    finally:
        torch.set_num_threads(cores)


def test_the_estimate_counts_a_warm_start_as_a_frozen_run(estimated, steady_clock, tmp_path, monkeypatch):
    def seconds(*flags):
        monkeypatch.setenv("ADVCOREF_CACHE", str(tmp_path / "cache" / flags[-1]))  # an empty one
        return estimated(*flags)

    cold, warm = (seconds("--tune=lora", f"--set=schedule.frozen_epochs={epochs}") for epochs in (0, 2))
    frozen = seconds("--seed=0")
    assert warm["training"] - cold["training"] == pytest.approx(frozen["training"])
    assert 0 < warm["encoding"] - cold["encoding"] < frozen["encoding"]  # which includes the test sets


@pytest.mark.parametrize(("precision", "is_mixed"), [("float32", False), ("bf16", True)])
def test_the_estimate_times_training_in_the_precision_of_the_runs(
    estimated, monkeypatch, precision, is_mixed
):
    forward, passes = estimate.Objective.forward, set()

    def noting(objective, batch):
        losses = forward(objective, batch)
        passes.add(torch.is_autocast_enabled(batch.device.type))
        return losses

    monkeypatch.setattr(estimate.Objective, "forward", noting)
    estimated(f"--set=schedule.precision={precision}")
    assert passes == {is_mixed}
