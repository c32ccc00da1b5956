"""An adversary that remembers must resume to the weights of an unbroken run, or be refused."""

from dataclasses import dataclass, field

import pytest
import tiny
import torch
from safetensors.torch import load_file
from torch.testing import assert_close

from advcoref import BoundedAdversary
from advcoref.testing import check_adversary
from advcoref.training.loop import Trainer

SOURCE = """
from dataclasses import dataclass
import advcoref

@dataclass(frozen=True)
class Momentum(advcoref.BoundedAdversary):
    site = "spans"
    seen = []

    def perturb(self, probe):
        mean = probe.state["mean"] = probe.state.get("mean", 0) * 0.9 + probe.gradient().mean(0)
        {extra}
        return self.resize(mean + probe.gradient(), probe) * (probe.step + 1) / probe.total_steps
"""


def flags(tiny_encoder, folder, extra=""):
    (file := folder / "momentum.py").write_text(SOURCE.format(extra=extra), "utf-8")
    return [*tiny.flags(tiny_encoder), f"--adversary={file}:Momentum", "--max-steps=4"]


def test_the_probe_s_state_is_in_the_checkpoint(cli, tiny_encoder, tmp_path, monkeypatch):
    arguments, step = [*flags(tiny_encoder, tmp_path), "--set=schedule.checkpoint_seconds=0"], Trainer.step
    check_adversary(f"{tmp_path / 'momentum.py'}:Momentum")
    assert cli("train", *arguments, "--out", tmp_path / "whole").status == 0

    def stop_at_third(trainer, *others):
        if trainer.state.step == 2:
            raise KeyboardInterrupt
        step(trainer, *others)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "step", stop_at_third)
        assert cli("train", *arguments, "--out", tmp_path / "broken").status != 0
    assert cli("train", "--resume", "--out", tmp_path / "broken").status == 0
    assert_close(
        *(load_file(tmp_path / run / "model.safetensors") for run in ("whole", "broken")), rtol=0, atol=0
    )


def test_state_anywhere_else_stops_the_run_at_its_first_step(cli, tiny_encoder, tmp_path):
    refused = cli("train", *flags(tiny_encoder, tmp_path, "self.seen.append(1)"), "--out", tmp_path / "run")
    assert refused.status == 2
    assert "'seen'" in refused.stderr


@pytest.mark.parametrize("warm_up", [3, 1000])
def test_the_contract_finds_it_even_before_it_has_any_effect(warm_up):
    @dataclass(frozen=True)
    class Late(BoundedAdversary):
        site = "spans"
        calls: list = field(default_factory=list)

        def perturb(self, probe):
            self.calls.append(1)
            return self.resize(probe.gradient(), probe) * torch.tensor(len(self.calls) > warm_up)

    with pytest.raises(AssertionError, match=r"probe\.state"):
        check_adversary(Late())
