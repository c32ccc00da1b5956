import pytest
import tiny
import torch
from torch.testing import assert_close

from advcoref import AdvcorefError, Adversary, BoundedAdversary, adversarial_loss
from advcoref.adversarial.sets import parse_adversary
from advcoref.training.objective import Objective

every_site = pytest.mark.parametrize("name", ["fgsm-span", "fgsm-char", "fgsm-input"])
DROPOUT = {"lexical_dropout": 0.3, "lstm_dropout": 0.3, "dropout": 0.3}


def batch_for(model):
    return tiny.whole(model, [tiny.linkable(model, document) for document in tiny.documents(2)])


def search(model, spec):
    return tiny.search(model, batch_for(model), spec)


@pytest.fixture(params=["lee2018", "tuned"])
def noisy_model(request, tmp_path):
    encoder = tiny.save_encoder(tmp_path / "encoder", dropout=0.2)
    return tiny.model(**tiny.architectures(encoder)[request.param], **DROPOUT)


@every_site
def test_each_row_with_a_gradient_moves_by_eps_and_no_other_moves(any_model, name):
    probe, delta = search(any_model, f"{name}:eps=0.25")
    has_gradient, lengths = probe.gradient().any(1), delta.norm(dim=1)
    assert has_gradient.any()
    assert_close(lengths, 0.25 * has_gradient.double())


def test_rows_without_a_gradient_stay_still():
    model = tiny.model(span_ratio=0.02, lstm_layers=0)  # most words are in no kept span
    probe, delta = search(model, "fgsm-input")
    moved = delta.any(1)
    assert not moved.all()
    assert moved.equal(probe.gradient().any(1))


def test_padding_is_never_perturbed():
    probe, delta = search(tiny.model(), "fgsm-char")
    for row, (document, span) in zip(delta, probe.origins, strict=True):
        assert not row[len(document.text(span)) * tiny.SIZES["char_size"] :].any()


def test_a_gradient_too_small_to_square_still_gives_a_full_step():
    probe, _ = search(tiny.model().float(), "fgsm-span")
    step = BoundedAdversary().resize(torch.full_like(probe.values, 1e-30), probe)
    assert_close(step.norm(dim=1), torch.ones(len(step)))


@every_site
def test_a_small_step_raises_the_frozen_loss_by_what_the_gradient_says(noisy_model, name):
    """With dropout on: a search that redrew any mask would miss by far more than the step."""
    probe, delta = search(noisy_model, f"{name}:eps=1e-7")
    rise = probe.loss(delta, frozen=True) - probe.loss(frozen=True)
    assert rise > 0
    assert_close(rise, 1e-7 * probe.gradient().norm(dim=1).sum(), rtol=1e-3, atol=0)
    assert_close(probe.gradient(torch.zeros_like(probe.values)), probe.gradient())


@every_site
def test_the_adversarial_pass_redraws_the_scorers_dropout(noisy_model, name):
    losses = Objective(noisy_model, parse_adversary(name, eps=0).perturbers, 0.6, 0)(batch_for(noisy_model))
    assert abs(losses.adversarial - losses.clean) > 1e-3


@every_site
@pytest.mark.parametrize(("eps", "alpha"), [(1, 1), (0, 0.6)])
def test_alpha_one_and_eps_zero_are_no_adversary(any_model, name, eps, alpha):
    batch = batch_for(any_model)
    plain = Objective(any_model, [], 0.6, 1.0)(batch).total
    found = Objective(any_model, parse_adversary(name, eps=eps).perturbers, alpha, 1.0)(batch).total
    assert_close(tiny.gradients(any_model, found), tiny.gradients(any_model, plain), rtol=1e-9, atol=1e-10)


@every_site
def test_paired_arms_draw_the_same_clean_dropout(noisy_model, name):
    batch = batch_for(noisy_model)
    plain = Objective(noisy_model, [], 0.6, 1.0)
    attacked = Objective(noisy_model, parse_adversary(name).perturbers, 0.6, 1.0)
    assert_close(attacked(batch, seed=5).clean, plain(batch, seed=5).clean)
    assert plain(batch, seed=6).clean != plain(batch, seed=5).clean


@every_site
def test_a_gradient_scaler_changes_nothing(any_model, name):
    objective, batch = Objective(any_model, parse_adversary(name).perturbers, 0.6, 1.0), batch_for(any_model)
    plain = tiny.gradients(any_model, objective(batch).total)
    scaled = tiny.gradients(any_model, 1024 * objective(batch, loss_scale=1024).total)
    assert_close({name: gradient / 1024 for name, gradient in scaled.items()}, plain)


@every_site
def test_bf16_keeps_losses_and_norms_in_float32(any_model, name):
    batch = batch_for(any_model.float())
    objective = Objective(any_model, parse_adversary(name).perturbers, 0.6, 1.0)
    with torch.autocast("cpu", torch.bfloat16, cache_enabled=False):
        losses, delta = objective(batch), search(any_model, name)[1]
    assert {tensor.dtype for tensor in (*losses, delta)} == {torch.float32}
    assert_close(losses.mention, objective(batch).mention, rtol=0.05, atol=0)
    assert all(gradient.isfinite().all() for gradient in tiny.gradients(any_model, losses.total).values())


def test_fgsm_span_runs_the_encoder_once(any_model):
    calls = []
    batch = batch_for(any_model)
    any_model.network.words.register_forward_hook(lambda *_: calls.append(1))
    Objective(any_model, parse_adversary("fgsm-span").perturbers, 0.6, 1.0)(batch)
    assert len(calls) == 1


def test_a_misshapen_perturbation_is_named():
    class Lopsided(Adversary):
        site = "spans"

        def perturb(self, probe):
            return probe.values[0]

    model = tiny.model()
    with pytest.raises(AdvcorefError, match=r"Lopsided gave \[\d+\] as a perturbation"):
        Objective(model, [Lopsided()], 0.6, 0)(batch_for(model))


@pytest.mark.parametrize("shape", ["base", "tuned", "lora"])
@pytest.mark.parametrize("layer", [0, 1, 2])
def test_a_hidden_layer_is_a_site_as_it_is_for_a_hook(tiny_encoder, shape, layer):
    # transformers keeps a layer's state before a later hook can change it, so only the last one is read.
    model = tiny.model(**tiny.architectures(tiny_encoder)[shape], mixed_layers=1)
    batch = tiny.whole(model, [tiny.linkable(model, tiny.documents(1)[0])])
    found = Objective(model, parse_adversary(f"fgsm:site=layer{layer},eps=0.1").perturbers, 0.6, 0)(
        batch
    ).total

    def forward():
        return model.network(model.encoder.finish(model.encoder.embed(batch.documents)), batch).loss

    bert, subwords = model.encoder.transformer, model.encoder.embed(batch.documents).words
    site = bert.encoder.layer[layer - 1] if layer else bert.get_input_embeddings()
    mask = torch.tensor([subwords] if layer else subwords) >= 0
    assert_close(found, adversarial_loss(forward, site=site, adversary="fgsm:eps=0.1", mask=mask))


def test_adversaries_at_two_sites_share_the_adversarial_loss():
    model = tiny.model(**DROPOUT)
    batch = batch_for(model)
    both, spans, characters = (
        Objective(model, parse_adversary(spec).perturbers, 0.6, 1)(batch, seed=3).total
        for spec in ("fgsm-span+fgsm-char", "fgsm-span", "fgsm-char")
    )
    assert_close(both, (spans + characters) / 2)
    with pytest.raises(AdvcorefError, match="twice"):
        parse_adversary("fgsm-span+vat")


def test_an_unknown_site_is_refused_before_training(cli, tiny_encoder, tmp_path):
    refused = cli(
        "train", *tiny.flags(tiny_encoder), "--adversary=noise:site=layer3", "--out", tmp_path / "run"
    )
    assert refused.status == 2
    assert "layer2" in refused.stderr
    assert not (tmp_path / "run").exists()
