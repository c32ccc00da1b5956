import pytest
import tiny
import torch
from torch import nn

from advcoref import AdvcorefError
from advcoref.model.quantisation import ColumnScaledLinear, Int8Linear, RowScaledLinear, quantise


def error(rough, exact):
    return float((rough - exact).norm() / exact.norm())


@pytest.mark.parametrize("bias", [True, False])
@torch.no_grad()
def test_an_outlying_dimension_costs_the_others_no_precision(bias):
    torch.manual_seed(0)
    layer, (sample, inputs) = nn.Linear(64, 64, bias=bias), torch.randn(2, 200, 64)
    sample[:, 5] += 300
    inputs[:, 5] += 300
    rough, exact = ColumnScaledLinear(layer, sample)(inputs), layer(inputs)
    assert float((rough - exact).std() / exact.std(0).mean()) < 0.05


@pytest.mark.parametrize("bias", [True, False])
@torch.no_grad()
def test_an_outlying_subword_costs_the_others_no_precision(bias):
    torch.manual_seed(0)
    layer, inputs = nn.Linear(64, 16, bias=bias), torch.randn(1, 50, 64)
    inputs[0, 0, 7], inputs[0, 1] = -300, 0
    assert error(RowScaledLinear(layer)(inputs)[0, 1:], layer(inputs)[0, 1:]) < 0.05


@pytest.mark.parametrize("shape", ["base", "tuned"])
@torch.no_grad()
def test_a_quantised_model_scores_nearly_alike(shape, tiny_encoder):
    model, documents = tiny.model(**tiny.architectures(tiny_encoder)[shape]).float().eval(), tiny.documents()
    batch = tiny.whole(model, documents)

    def scores():
        grid = model.network.mention_scorer.score_all(tiny.encoded(model, batch), batch)
        return grid[grid.isfinite()]

    exact = scores()
    quantise(model)
    assert not any(type(layer) is nn.Linear for layer in model.encoder.transformer.modules())
    assert 0 < error(scores(), exact) < 0.05
    assert len(model.resolve(documents)) == len(documents)


def test_it_needs_an_encoder():
    with pytest.raises(AdvcorefError, match="this model has none"):
        quantise(tiny.model())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "values", [[], [0.0], [2.0, 5.0], [-5.0, -2.0], [-1.0, 1e-6], [-1e-6, 1.0], [-3.0, 7.0]]
)
@torch.no_grad()
def test_every_input_is_within_one_step_of_its_value(values):
    inputs = torch.tensor(values)[:, None]
    outputs = Int8Linear(torch.ones(1, 1), None)(inputs)
    torch.testing.assert_close(outputs, inputs, rtol=0, atol=max(map(abs, values), default=0) / 254 + 1e-6)


@torch.no_grad()
def test_without_the_kernels_the_model_still_predicts(tiny_encoder, monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
    model, documents = tiny.model(encoder=tiny_encoder).float().eval(), tiny.documents()
    exact = model.encoder.features(documents)
    quantise(model)
    assert torch.equal(model.encoder.features(documents), exact)
