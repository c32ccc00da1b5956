"""The fast model against the literal equations, in float64 with dropout off."""

import literal
import pytest
import tiny
import torch
from torch.testing import assert_close

from advcoref.adversarial.sets import parse_adversary
from advcoref.training.objective import Objective

EXACT = {"rtol": 1e-8, "atol": 1e-9}


def by_pair(lists, scores):
    pairs = ((i, j, place) for i, row in enumerate(lists.tolist()) for place, j in enumerate(row, 1))
    return {(i, j): scores[i, place] for i, j, place in pairs if j < i}


def check_scores(model, document):
    expected, found = literal.run(model, document), model(tiny.whole(model, [document]))
    grid = model.network.score_mentions(found.encoded, tiny.whole(model, [document]))
    assert_close(grid[grid.isfinite()], expected.mention_scores, **EXACT)
    assert list(zip(*(side.tolist() for side in found.links.spans[:2]), strict=True)) == expected.spans
    found_pairs = by_pair(found.links.antecedents, found.links.scores)
    assert_close(found_pairs, by_pair(expected.antecedents, expected.scores), **EXACT)
    assert_close(found.loss, expected.loss, **EXACT)


def test_scores_and_loss(any_model):
    for document in tiny.documents(4):
        check_scores(any_model, tiny.linkable(any_model, document))


def test_working_in_blocks_changes_nothing(any_model, monkeypatch):
    tiny.shrink_blocks(monkeypatch, anaphors=3, pairs=17, products=5)
    document = tiny.linkable(any_model, tiny.documents(1)[0])
    check_scores(any_model, document)
    found = tiny.gradients(any_model, any_model(tiny.whole(any_model, [document])).loss)
    assert_close(found, tiny.gradients(any_model, literal.run(any_model, document).loss), **EXACT)


def test_far_distances_and_extreme_attention(monkeypatch):
    tiny.shrink_blocks(monkeypatch, anaphors=7)
    model = tiny.model(lstm_layers=1, antecedents=100, span_ratio=0.8, coarse_scorer="scaled")
    with torch.no_grad():
        model.network.span_encoder.attention.weight *= 1e4  # exp() of these logits would overflow
    check_scores(model, tiny.linkable(model, tiny.documents(1, words=100)[0]))


@pytest.mark.parametrize(
    ("name", "norm"),
    [
        ("none", "row"),
        ("fgsm-span", "row"),
        ("fgsm-span", "global"),
        ("fgsm-span", "sign"),
        ("fgsm-char", "row"),
        ("fgsm-char", "global"),
        ("fgsm-input", "row"),
    ],
)
def test_training_loss_and_its_gradients(any_model, name, norm):
    document = tiny.linkable(any_model, tiny.documents(1)[0])
    adversaries = parse_adversary(name, eps=0.3, norm=norm).perturbers
    site = adversaries[0].site if adversaries else None
    found = Objective(any_model, adversaries, 0.6, 0.5)(tiny.whole(any_model, [document])).total
    expected = literal.total_loss(
        any_model, document, site, eps=0.3, norm=norm, alpha=0.6, mention_weight=0.5
    )
    assert_close(found, expected, **EXACT)
    assert_close(tiny.gradients(any_model, found), tiny.gradients(any_model, expected), **EXACT)


@pytest.mark.parametrize("name", ["none", "fgsm-span", "fgsm-span:norm=global", "fgsm-char", "fgsm-input"])
def test_batched_equals_single(any_model, name, monkeypatch):
    tiny.shrink_blocks(monkeypatch, anaphors=11)  # blocks that straddle documents
    documents = [tiny.linkable(any_model, document) for document in tiny.documents(3)]
    objective = Objective(any_model, parse_adversary(name, eps=0.3).perturbers, 0.6, 1.0)
    together = objective(tiny.whole(any_model, documents)).total
    apart = sum(objective(tiny.whole(any_model, [document])).total for document in documents)
    assert_close(together, apart, **EXACT)
    assert_close(tiny.gradients(any_model, together), tiny.gradients(any_model, apart), **EXACT)


def test_awp_and_its_gradients(any_model):
    document = tiny.linkable(any_model, tiny.documents(1)[0])
    objective = Objective(any_model, parse_adversary("awp:gamma=0.05").perturbers, 0.6, 0)
    found, clean = objective(tiny.whole(any_model, [document])), literal.run(any_model, document).loss
    loss, moved = literal.awp_gradients(any_model, document, 0.05)
    assert_close(found.adversarial, loss, **EXACT)
    expected = {
        name: 0.6 * gradient + 0.4 * moved[name]
        for name, gradient in tiny.gradients(any_model, clean).items()
    }
    assert_close(tiny.gradients(any_model, found.total), expected, **EXACT)


def test_freelb_and_its_gradients():
    """Every span and antecedent is kept here, so that freezing them makes no difference."""
    model = tiny.model(lstm_layers=1, max_width=1, span_ratio=1.0, antecedents=100)
    document = tiny.linkable(model, tiny.documents(1)[0])
    adversary = parse_adversary("freelb:eps=0.3,steps=3,reach=2.4,start=0").perturbers[0]
    found = Objective(model, [adversary], 0, 0)(tiny.whole(model, [document])).total
    expected = literal.freelb_loss(model, document, eps=0.3, steps=3, step_size=0.24)
    assert_close(found, expected, **EXACT)
    assert_close(tiny.gradients(model, found), tiny.gradients(model, expected), **EXACT)


def test_every_parameter_gets_a_gradient(any_model):
    document = tiny.linkable(any_model, tiny.documents(1)[0])
    gradients = tiny.gradients(any_model, any_model(tiny.whole(any_model, [document])).loss)
    # Attention is blind to its keys' bias: it adds the same amount to every logit of a softmax.
    assert [name for name, g in gradients.items() if g.abs().max() < 1e-12 and "key.bias" not in name] == []
