from dataclasses import replace
from pathlib import Path

import pytest
import tiny
import torch
from accelerate import Accelerator

from advcoref.adversarial.sets import parse_adversary
from advcoref.adversarial.step import open_probe
from advcoref.core.runs import Run
from advcoref.model.sites import cut_at
from advcoref.training.config import make_config
from advcoref.training.loop import Trainer
from advcoref.training.observer import Observer
from advcoref.training.windows import plan_epoch


def test_a_step_that_the_scaler_skips_does_not_advance_the_schedule():
    config = make_config({"schedule": {"warmup": 0.1, "learning_rate": 1}})
    accelerator, model = Accelerator(cpu=True), tiny.model().float()
    accelerator.scaler = torch.amp.GradScaler("cpu", init_scale=1e38, backoff_factor=1e-38)
    trainer = Trainer(model, parse_adversary("none"), config, Run(Path()), accelerator, Observer())
    ((*windows,),) = plan_epoch(tiny.documents(1), config.schedule, seed=0, epoch=0, per_step=1)
    rates, changed = [], []
    for _ in range(3):
        before = model.network.mention_scorer.first.weight.clone()
        trainer.step(windows, total=100)
        rates.append(trainer.optimiser.param_groups[0]["lr"])
        changed.append(not before.equal(model.network.mention_scorer.first.weight))
    assert changed == [False, True, True]
    assert rates == pytest.approx([0.1, 0.1, 0.2])


def test_vat_finds_the_same_direction_in_bf16():
    model = tiny.model(lstm_layers=0, refinements=0, coarse_scorer="none").float()
    batch, (vat,) = tiny.whole(model, tiny.documents(2)), parse_adversary("vat:eps=0.01").perturbers
    with torch.autocast("cpu", torch.bfloat16):
        cut = cut_at(model, "spans", batch)
        rough = vat.perturb(open_probe(cut, vat, torch.Generator().manual_seed(0)))
    exact = replace(cut, clean=cut.run(torch.zeros_like(cut.values), "choices and dropout"))
    fine = vat.perturb(open_probe(exact, vat, torch.Generator().manual_seed(0)))
    assert torch.cosine_similarity(rough.flatten(), fine.flatten(), 0) > 0.999
