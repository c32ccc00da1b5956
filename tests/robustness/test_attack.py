import shutil

import pytest
import tiny

from advcoref import Document
from advcoref.core.runs import Run
from advcoref.evaluation.store import read_results
from advcoref.model.placement import load_model
from advcoref.robustness.gradient_attack import make_attack, resolve_under
from advcoref.robustness.results import Curve


def test_the_curve_starts_at_evaluate_and_falls_faster_than_noise(cli, trained_run, tmp_path):
    run = shutil.copytree(trained_run, tmp_path / "run")
    (result,) = cli("attack", run, "--eps=2,0.5", "--json").json["attacks"]
    clean, small, large = (point["conll_f1"] for point in result["curve"])
    assert clean == result["noise"][0]["conll_f1"] == cli("evaluate", run, "--json").json["conll_f1"]
    assert clean > small > large
    assert result["noise"][2]["conll_f1"] > large
    low, high = result["curve"][2]["interval"]
    assert low < large - clean < high < 0
    assert [curve.to_json() for curve in read_results(Run(run), Curve).values()] == [result]


@pytest.mark.parametrize("spec", ["fgsm-char", "fgsm-input", "pgd-span", "vat", "noise"])
def test_every_adversary_attacks_and_leaves_the_model_as_it_was(trained_run, spec):
    model = load_model(trained_run).train()
    trainable = [weight.requires_grad for weight in model.parameters()]
    documents = [*tiny.documents(words=150), Document("empty", ())]
    (unmoved, moved), row_length = resolve_under(model, documents, make_attack(spec, [20]).adversaries)
    assert unmoved == model.resolve(documents) != moved
    assert row_length > 0
    assert model.training
    assert [weight.requires_grad for weight in model.parameters()] == trainable
    assert all(weight.grad is None for weight in model.parameters())


def test_the_control_has_the_adversary_s_site_and_size():
    control = make_attack("fgsm-char:relative=true", [0.5], "sign").controls[1]
    assert (control.site, control.eps, control.norm, control.relative) == ("chars", 0.5, "sign", True)
    assert not make_attack("noise:site=inputs").controls


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--adversary=name-swap", "--no-leakage"),
        ("--adversary=fgsm-span:eps=1", "Give the sizes with --eps"),
        ("--eps=-1", "eps must be"),
        ("--data=starter-gap", "no chains"),
    ],
)
def test_mistakes(cli, trained_run, argument, message):
    outcome = cli("attack", trained_run, argument)
    assert outcome.status == 2
    assert message in outcome.stderr
