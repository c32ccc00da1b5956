"""The dense batching that a GPU gets, against the CPU's blocks. All of this runs on a CPU."""

import random
from dataclasses import replace
from pathlib import Path

import pytest
import tiny
import torch
from accelerate import Accelerator
from readbacks import Readbacks
from torch.testing import assert_close

from advcoref import AdvcorefError
from advcoref.adversarial.sets import parse_adversary
from advcoref.core.document import Document, Markable
from advcoref.core.runs import Run
from advcoref.network.architecture import Architecture
from advcoref.network.batch import Batch
from advcoref.network.batching import BATCHINGS, VARIABLE, batching_for
from advcoref.network.span.pruning import prune
from advcoref.training.config import make_config
from advcoref.training.loop import Trainer
from advcoref.training.objective import Objective
from advcoref.training.observer import Observer
from advcoref.training.windows import plan_epoch

EXACT = {"rtol": 1e-8, "atol": 1e-9}
SITE_ADVERSARIES = [
    "fgsm-span:norm=global",
    "fgsm-char",
    "fgsm-input",
    "noise",
    "pgd-span",
    "vat",
    "awp",
    "freelb",
]


def with_markables(document):
    return replace(
        document, markables=tuple(Markable(*span, 0, "thing", "new") for span in document.mentions)
    )


@pytest.fixture(scope="module")
def full_model(tiny_encoder):
    """Adapters, markables, and documents of several segments."""
    shape = tiny.architectures(tiny_encoder)["lora"] | {
        "segment_length": 48,
        "lstm_layers": 1,
        "markables": True,
    }
    return lambda: tiny.model(train=list(map(with_markables, tiny.documents(4))), **shape)


def check_both_batchings(model, adversary, monkeypatch):
    documents = [with_markables(tiny.linkable(model, document)) for document in tiny.documents(2, words=20)]
    objective, found = Objective(model, parse_adversary(adversary, eps=0.3).perturbers, 0.6, 1.0), []
    for name in BATCHINGS:
        monkeypatch.setenv(VARIABLE, name)
        losses = objective(tiny.whole(model, documents))
        found.append((losses, tiny.gradients(model, losses.total)))
    assert_close(*found, **EXACT)


def test_each_architecture_has_the_same_loss_and_gradients(any_model, monkeypatch):
    check_both_batchings(any_model, "fgsm-span", monkeypatch)


@pytest.mark.parametrize("adversary", SITE_ADVERSARIES)
def test_each_adversary_has_the_same_loss_and_gradients(full_model, adversary, monkeypatch):
    check_both_batchings(full_model(), adversary, monkeypatch)


def test_predictions_are_the_same(model, monkeypatch):
    documents = tiny.documents(3, words=120)
    expected = model.resolve(documents)
    monkeypatch.setenv(VARIABLE, "dense")
    assert model.resolve(documents) == expected
    assert any(expected)


def test_pruning_on_the_device_keeps_the_greedy_spans(monkeypatch):
    monkeypatch.setenv(VARIABLE, "dense")
    rng, generator = random.Random(0), torch.Generator().manual_seed(0)
    for case in range(60):
        shape = Architecture(
            max_width=rng.randint(1, 8), span_ratio=rng.choice([0.1, 0.5, 1]), min_spans=rng.choice([1, 40])
        )
        documents = [
            Document("d", tuple(("a",) * rng.randint(1, 14) for _ in range(rng.randint(1, 3))))
            for _ in range(rng.randint(1, 3))
        ]
        batch = Batch(documents, torch.device("cpu"))
        scores = torch.randn(len(batch.words), shape.max_width, generator=generator)
        if case % 3 == 1:  # ties
            scores = scores.round()
        elif case % 3 == 2:  # pairs of words, each crossed by the one before: the longest chain of decisions
            scores[:, 1:2] = 100 - torch.arange(len(scores))[:, None]
        scores = scores.where(batch.candidates(shape.max_width), -torch.inf)
        assert_close(prune(scores, batch, shape)[:2], prune(scores, batch, shape, on_host=True)[:2])


def trainer_for(model, adversary, observer=None):
    config = make_config({"schedule": {"batch_size": 2}})
    trainer = Trainer(model, parse_adversary(adversary), config, Run(Path()), Accelerator(cpu=True), observer)
    documents = list(map(with_markables, tiny.documents(2, words=20)))
    return trainer, plan_epoch(documents, config.schedule, seed=0, epoch=0, per_step=2)[0]


@pytest.mark.parametrize("adversary", ["none", *SITE_ADVERSARIES])
def test_a_step_reads_nothing_back(full_model, adversary, monkeypatch):
    """The blocks do read values back, which shows that the check can fail."""
    trainer, windows = trainer_for(full_model().float(), adversary, Observer())
    for name, is_read in (("dense", False), ("blocks", True)):
        monkeypatch.setenv(VARIABLE, name)
        with Readbacks(trainer.model.parameters()) as readbacks:
            trainer.step(windows, total=10)
        assert bool(readbacks.found) == is_read, readbacks.found


def test_steps_are_checked_and_reported_though_read_late(monkeypatch):
    monkeypatch.setenv(VARIABLE, "dense")
    reports, observer = [], Observer()
    observer.stepped = reports.append
    trainer, windows = trainer_for(tiny.model(lstm_layers=0).float(), "none", observer)
    for step in range(3):
        if step == 2:
            trainer.model.network.mention_scorer.first.bias.data.fill_(torch.nan)
        trainer.step(windows, total=10)
    assert not reports
    with pytest.raises(AdvcorefError, match="nan at step 3"):
        trainer._save()
    assert [report.step for report in reports] == [1, 2]
    assert not trainer.run.checkpoint.exists()


def test_the_device_decides_unless_told(monkeypatch):
    assert [batching_for(torch.device(name)).is_dense for name in ("cpu", "cuda")] == [False, True]
    monkeypatch.setenv(VARIABLE, "dense")
    assert make_config({"schedule": {"batch_size": 0}}).schedule.batch_size == BATCHINGS["dense"].windows
    monkeypatch.setenv(VARIABLE, "dence")
    with pytest.raises(AdvcorefError, match="dense"):
        batching_for(torch.device("cpu"))
