from dataclasses import replace

import pytest
import tiny
import torch

from advcoref import AdvcorefError
from advcoref.adversarial.sets import parse_adversary


@pytest.fixture(scope="module")
def search():
    model = tiny.model(lstm_layers=1, max_width=1, span_ratio=1.0)  # so that gold mentions are kept

    def run(spec, documents=None, seed=0):
        """The perturbation, and the adversary's own loss under it."""
        batch = tiny.whole(model, documents or tiny.documents())
        probe, delta = tiny.search(model, batch, spec, seed)
        return delta, probe.loss(delta, frozen=True).item(), probe

    return run


@pytest.mark.parametrize(("site", "twin"), [("spans", "span"), ("inputs", "input"), ("chars", "char")])
def test_noise_has_the_size_of_fgsm_and_hurts_less(search, site, twin):
    noise, noisy_loss, _ = search(f"noise:site={site},eps=0.05")
    step, loss, _ = search(f"fgsm-{twin}:eps=0.05")
    assert noise.shape == step.shape
    assert noise.norm(dim=1).tolist() == pytest.approx([0.05] * len(noise))
    assert step.norm(dim=1).max() == pytest.approx(0.05)
    assert noisy_loss < loss


def test_noise_follows_its_generator(search):
    assert torch.equal(search("noise")[0], search("noise")[0])
    assert not torch.equal(search("noise")[0], search("noise", seed=1)[0])


@pytest.mark.parametrize("norm", ["row", "global", "sign"])
def test_one_step_of_pgd_is_fgsm(search, norm):
    assert torch.allclose(search(f"pgd-span:steps=1,norm={norm}")[0], search(f"fgsm-span:norm={norm}")[0])


def test_more_steps_find_a_higher_loss_within_eps(search):
    delta, loss, _ = search("pgd-span:steps=5")
    assert delta.norm(dim=1).max() <= 1 + 1e-9
    assert loss > search("fgsm-span")[1]


def test_vat_needs_no_labels(search):
    unlabelled = [replace(document, clusters=()) for document in tiny.documents()]
    assert torch.equal(search("vat")[0], search("vat", unlabelled)[0])
    assert not torch.equal(search("fgsm-span")[0], search("fgsm-span", unlabelled)[0])


def test_vat_moves_the_distribution_far_more_than_noise(search):
    _, divergence, probe = search("vat:eps=0.1")
    assert divergence > 5 * probe.loss(search("noise:eps=0.1")[0], frozen=True).item() > 0


@pytest.mark.parametrize(
    "spec",
    [
        "pgd-span:steps=0",
        "pgd-span:reach=0.5",
        "pgd-span:eps=-1",
        "vat:xi=0",
        "vat:iterations=0",
    ],
)
def test_a_bad_setting_is_named(spec):
    with pytest.raises(AdvcorefError, match=spec.partition(":")[2].partition("=")[0]):
        parse_adversary(spec)
