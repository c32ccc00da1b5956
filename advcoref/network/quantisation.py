"""int8 inference on a CPU.

torch's kernel gives all of a product's input one scale, and an encoder's states have outliers that would use
up its range: a few dimensions after each layer norm, and a few subwords inside the feed-forward block.
So both are evened out first, in ways that leave the exact product as it was.
"""

import warnings
from typing import Any

import torch
from torch import Tensor, nn

from ..core.edits import excerpt
from ..core.errors import AdvcorefError
from ..data.corpus import open_corpus
from .encoder.transformer import PretrainedEncoder
from .ranker import SpanRanker

_SAMPLE_WORDS = 200
_TINY = 1e-3


class Int8Linear(nn.Module):
    """8-bit inputs by 7-bit weights. One side must give up a bit, or processors without VNNI overflow."""

    def __init__(self, weight: Tensor, bias: Tensor | None):
        super().__init__()
        scales = (weight.abs().amax(1) / 63).clamp(min=torch.finfo(weight.dtype).tiny).double()
        with warnings.catch_warnings(action="ignore"):  # torch announces a move to a separate package
            zeros = torch.zeros_like(scales, dtype=torch.long)
            rounded = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
            self.packed = torch.ops.quantized.linear_prepack(rounded, bias)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.quantized.linear_dynamic(inputs, self.packed, reduce_range=False)
        return outputs


class ColumnScaledLinear(nn.Module):
    """Centres and scales each input dimension, as `sample` suggests, and undoes that in the weights."""

    def __init__(self, layer: nn.Linear, sample: Tensor):
        super().__init__()
        mean = sample.mean(0)
        inputs, weights = (own.abs().amax(0).clamp(min=_TINY) for own in (sample - mean, layer.weight))
        scale = (inputs / weights).sqrt()  # inputs and weights share the excess, as in SmoothQuant
        self.gain, self.shift = 1 / scale, -mean / scale
        self.product = Int8Linear(layer.weight * scale, layer(mean))

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.product(torch.addcmul(self.shift, inputs, self.gain))
        return outputs


class RowScaledLinear(nn.Module):
    """Scales each subword's input by its own largest element."""

    def __init__(self, layer: nn.Linear):
        super().__init__()
        self.offset = layer(layer.weight.new_zeros(layer.in_features))
        self.product = Int8Linear(layer.weight, None)

    def forward(self, inputs: Tensor) -> Tensor:
        scale = inputs.amax(-1, keepdim=True).maximum(-inputs.amin(-1, keepdim=True)).clamp_(min=_TINY)
        return torch.addcmul(self.offset, self.product(inputs * scale.reciprocal()), scale)


@torch.no_grad()
def quantise(model: SpanRanker) -> None:
    """In place, and for good: the model can then only predict."""
    if not (transformer := model.train(False).words.transformer):
        raise AdvcorefError("--int8 speeds up a Hugging Face encoder, and this model has none.")
    transformer.wants_bf16 = False
    backend = torch.backends.quantized
    if backend.engine == "none" or backend.engine not in backend.supported_engines:  # as on ARM
        backend.engine = "qnnpack"
    for name, sample in _sample_inputs(transformer).items():
        layer: Any = transformer.network.get_submodule(name)
        narrows = layer.in_features > layer.out_features
        transformer.network.set_submodule(
            name, RowScaledLinear(layer) if narrows else ColumnScaledLinear(layer, sample)
        )
    # The scorers' hidden layers run once for every candidate and every pair, and have no outliers.
    for scorer in (model.mention_scorer, model.antecedent_scorer.scorer):
        for place, layer in enumerate(scorer.rest[:-1]):
            scorer.rest[place] = Int8Linear(layer.weight, layer.bias)


def _sample_inputs(transformer: PretrainedEncoder) -> dict[str, Tensor]:
    """What each linear layer is given for one fixed text: [subwords, size]. Outliers hardly vary by text."""
    names = {layer: name for name, layer in transformer.network.named_modules() if type(layer) is nn.Linear}
    samples: dict[str, Tensor] = {}

    def note(layer: Any, arguments: tuple[Tensor, ...]) -> None:
        samples.setdefault(names[layer], arguments[0].reshape(-1, layer.in_features))

    hooks = [layer.register_forward_pre_hook(note) for layer in names]
    document = open_corpus("starter").documents("train")[0]
    transformer.features([excerpt(document, 0, min(_SAMPLE_WORDS, len(document.words)))])
    for hook in hooks:
        hook.remove()
    return samples
