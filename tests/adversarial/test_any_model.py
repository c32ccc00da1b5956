"""`adversarial_loss` on models that are not ours, against the literal equation in float64."""

import subprocess
import sys
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import pytest
import tiny
import torch
from torch import nn
from torch.nn import functional as F
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

from advcoref import AdvcorefError, BoundedAdversary, adversarial_loss

EXACT = {"rtol": 1e-9, "atol": 1e-11}
WITH_A_SITE = ["fgsm", "fgsm-span", "fgsm-char", "fgsm-input", "noise", "pgd", "vat", "awp", "freelb"]
IDS = torch.tensor([[1, 2, 3, 0], [4, 5, 0, 0], [6, 7, 8, 9]])
MASK, LABELS = IDS > 0, torch.tensor([0, 2, 1])


class Classifier(nn.Module):
    def __init__(self, dropout=0.0, norm=nn.Identity):
        super().__init__()
        torch.manual_seed(0)
        self.embedding = nn.Embedding(10, 6)
        self.block = nn.Sequential(
            nn.Linear(6, 6), nn.Tanh(), nn.Dropout(dropout), nn.Linear(6, 6), nn.Tanh()
        )
        self.norm, self.output, self.checkpointing = norm(6), nn.Linear(6, 3), None
        self.double()

    def forward(self, rows=slice(None), delta=0):
        states = self.embedding(IDS[rows]) + delta
        if self.checkpointing is None:
            states = self.block(states)
        else:
            states = checkpoint(self.block, states, use_reentrant=self.checkpointing)
        logits = self.output(self.norm(states.mean(1)))  # padding counts here, so it has a gradient
        return F.cross_entropy(logits, LABELS[rows], reduction="sum"), logits


def attacked(model, adversary="fgsm:eps=0.3", site=None, **options):
    options = {"mask": MASK, "weights": model.block, **options}
    return adversarial_loss(model, site=site or model.embedding, adversary=adversary, **options)


def literal(model, eps=0.3, alpha=0.6):
    zero = torch.zeros(3, 4, 6, dtype=torch.float64, requires_grad=True)
    clean, _ = model(delta=zero)
    (gradient,) = torch.autograd.grad(clean, zero, retain_graph=True)
    delta = eps * gradient / gradient.norm(dim=2, keepdim=True).clamp(min=1e-300) * MASK[..., None]
    return alpha * clean + (1 - alpha) * model(delta=delta)[0]


def seeded(model, loss):
    torch.manual_seed(1)
    total = loss(model)
    return total, tiny.gradients(model, total)


@pytest.mark.parametrize("dropout", [0, 0.3])
@pytest.mark.parametrize("alpha", [0, 0.6, 1])
def test_fgsm_is_the_equation(dropout, alpha):
    model = Classifier(dropout)
    expected = seeded(model, lambda model: literal(model, alpha=alpha))
    assert_close(seeded(model, lambda model: attacked(model, alpha=alpha)), expected, **EXACT)


def test_a_search_keeps_the_clean_dropout():
    @dataclass(frozen=True)
    class Checking(BoundedAdversary):
        site = "anything"

        def perturb(self, probe):
            assert_close(probe.gradient(torch.zeros_like(probe.values)), probe.gradient(), **EXACT)
            assert probe.origins == [tuple(position) for position in MASK.nonzero().tolist()]
            assert probe.owners.tolist() == [0, 0, 0, 1, 1, 2, 2, 2, 2]
            probe.state["calls"] = probe.state.get("calls", torch.tensor(0)) + probe.total_steps
            return self.resize(probe.gradient(), probe)

    state = {}
    for _ in range(2):
        attacked(Classifier(0.5), Checking(), state=state, total_steps=7)
    assert state["calls"] == 14


def test_the_kl_loss_is_the_mean_divergence():
    @dataclass(frozen=True)
    class Constant(BoundedAdversary):
        site, loss = "anything", "kl"

        def perturb(self, probe):
            return torch.ones_like(probe.values)

    def expected(model):
        clean, moved = model()[1].detach().softmax(1), model(delta=MASK[..., None])[1].softmax(1)
        return (clean * (clean / moved).log()).sum(1).mean()

    model = Classifier()
    found = seeded(model, lambda model: attacked(model, Constant(), alpha=0))
    assert_close(found, seeded(model, expected), **EXACT)


def test_awp_moves_the_named_weights():
    model = Classifier()
    moved = deepcopy(model)
    matrices = [moved.block[0].weight, moved.block[3].weight]
    gradients = torch.autograd.grad(moved()[0], matrices)
    for matrix, gradient in zip(matrices, gradients, strict=True):
        matrix.data += 0.05 * matrix.norm() * gradient / gradient.norm()
    found = seeded(model, lambda model: attacked(model, "awp:gamma=0.05", alpha=0))
    assert_close(found, seeded(moved, lambda moved: moved()[0]), **EXACT)


@pytest.mark.parametrize("adversary", WITH_A_SITE)
@pytest.mark.parametrize("site", ["embedding", "block.0", "block"])
def test_checkpointing_changes_nothing(adversary, site):
    model = Classifier(0.3)
    expected = seeded(model, lambda model: attacked(model, adversary, model.get_submodule(site)))
    model.checkpointing = False
    found = seeded(model, lambda model: attacked(model, adversary, model.get_submodule(site)))
    assert_close(found, expected, **EXACT)
    assert found[0] != seeded(model, lambda model: model()[0])[0]


@pytest.mark.parametrize("adversary", WITH_A_SITE)
def test_nothing_is_left_behind(adversary):
    model = Classifier(norm=nn.BatchNorm1d)
    plain = deepcopy(model)
    plain()
    total = attacked(model, adversary)
    assert all(weight.grad is None for weight in model.parameters())
    total.backward()
    assert_close(model.state_dict(), plain.state_dict(), rtol=0, atol=0)
    assert not any(module._forward_hooks for module in model.modules())
    assert not nn.modules.module._global_forward_pre_hooks


def test_accumulation_and_a_scaler_give_the_whole_batch_s_gradients():
    model = Classifier()
    expected = tiny.gradients(model, literal(model))
    model.zero_grad()
    for rows in (slice(0, 1), slice(1, 3)):
        loss = adversarial_loss(
            lambda rows=rows: model(rows), site=model.embedding, adversary="fgsm:eps=0.3", mask=MASK[rows]
        )
        (1024 * loss).backward()
    assert_close({name: weight.grad / 1024 for name, weight in model.named_parameters()}, expected, **EXACT)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_autocast_loses_no_direction(dtype):
    """The loss is so small that its float16 gradients would be zero, unless they were scaled."""
    model, logs = Classifier().float(), ({}, {})
    for log, is_half in zip(logs, (False, True), strict=True):
        with torch.autocast("cpu", dtype, enabled=is_half):
            adversarial_loss(lambda: 1e-7 * model()[0], site=model.embedding, mask=MASK, log=log).backward()
    exact, rounded = (log["adversarial_loss"] - log["clean_loss"] for log in logs)
    assert exact > 0
    assert_close(rounded, exact, rtol=0.1, atol=0)


def test_a_site_may_be_called_twice_or_return_a_tuple():
    model = Classifier()
    twice = adversarial_loss(
        lambda: model(slice(0, 1))[0] + model(slice(1, 3))[0], site=model.embedding, adversary="fgsm:eps=0.3"
    )
    assert_close(twice, attacked(model, mask=None), **EXACT)

    recurrent, inputs = nn.GRU(2, 3).double(), torch.ones(4, 2, dtype=torch.float64)
    found = adversarial_loss(lambda: recurrent(inputs)[0].sum(), site=recurrent, alpha=0)
    assert_close(found, recurrent(inputs)[0].sum() + 4 * 3**0.5, **EXACT)


def test_without_gradients_or_an_adversary_it_is_the_clean_loss():
    model = Classifier()
    with torch.no_grad():
        assert attacked(model) == model()[0]
    assert attacked(model, "none") == model()[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"site": nn.Linear(2, 2)}, "never called"),
        ({"site": "embedding"}, "module"),
        ({"mask": MASK.T}, r"\[4, 3\]"),
        ({"adversary": "robust"}, "perturb"),
        ({"adversary": "fgsm+noise"}, "one adversary"),
        ({"adversary": "awp", "weights": None}, "weights"),
        ({"alpha": 2}, "alpha"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_hook(options, cause):
    model = Classifier()
    with pytest.raises(AdvcorefError, match=cause):
        attacked(model, **options)
    assert not model.embedding._forward_hooks


def test_what_cannot_work_is_refused():
    model = Classifier()
    with pytest.raises(AdvcorefError, match="logits"):
        adversarial_loss(lambda: model()[0], site=model.embedding, adversary="vat")
    with pytest.raises(AdvcorefError, match="one number"):
        adversarial_loss(lambda: model()[1], site=model.embedding)
    model.checkpointing = True
    with pytest.raises(AdvcorefError, match="use_reentrant"):
        attacked(model)


def test_it_imports_torch_and_pydantic_alone():
    code = f"""
import sys, torch, pydantic, advcoref
layer = torch.nn.Linear(2, 2)
def run(spec):
    return advcoref.adversarial_loss(
        lambda: (layer(torch.ones(2)).sum(), layer.weight), site=layer, adversary=spec, weights=layer
    )
torch.func.functional_call(layer, {{}}, torch.ones(2)), pydantic.TypeAdapter(int), pydantic.Field()
before = {{name.partition(".")[0] for name in sys.modules}} | sys.stdlib_module_names
for spec in {WITH_A_SITE}:
    run(spec)
print(*sorted({{name.partition(".")[0] for name in sys.modules}} - before))
"""
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert set(imported.stdout.split()) <= {"advcoref_adversaries", "annotated_types", "sympy", "mpmath"}


def _train_share(rank, folder):
    torch.distributed.init_process_group("gloo", f"file://{folder}/meeting", world_size=2, rank=rank)
    model, rows = Classifier(), [slice(0, 1), slice(1, 3)][rank]
    model.register_buffer("constant", torch.ones(()))
    parallel = nn.parallel.DistributedDataParallel(model)
    for _ in range(2):  # a second step shows that the first left the reducer in order
        loss = adversarial_loss(
            lambda: parallel(rows)[0] * model.constant,
            site=model.embedding,
            adversary="fgsm:eps=0.3",
            mask=MASK[rows],
        )
        gradients = tiny.gradients(model, 2 * loss)
    torch.distributed.destroy_process_group()
    torch.save(gradients, f"{folder}/{rank}.pt")


def test_two_processes_share_the_whole_batch_s_gradients(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")
    monkeypatch.setenv("PYTHONPATH", str(Path(tiny.__file__).parent))
    workers = [subprocess.Popen([sys.executable, __file__, str(rank), tmp_path]) for rank in (0, 1)]
    assert [worker.wait(120) for worker in workers] == [0, 0]
    model = Classifier()
    for rank in (0, 1):
        assert_close(torch.load(tmp_path / f"{rank}.pt"), tiny.gradients(model, literal(model)), **EXACT)


if __name__ == "__main__":
    _train_share(int(sys.argv[1]), sys.argv[2])
