"""int8 inference on a CPU.

The kernel gives all of a product's input one scale, and an encoder's states have outliers that would use
up its range: a few dimensions after each layer norm, and a few subwords inside the feed-forward block.
So both are evened out first, in ways that leave the exact product as it was.
"""

import logging
import math
from typing import Any

import torch
from torch import Tensor, nn

from ..core.edits import excerpt
from ..core.errors import AdvcorefError
from ..data.corpus import open_corpus
from ..network.encoder.transformer import PretrainedEncoder
from ..network.layers import Scorer
from .parts import NetworkModel

log = logging.getLogger(__name__)

_SAMPLE_WORDS = 200
_TINY = 1e-3


class Int8Linear(nn.Module):
    """8-bit inputs by 7-bit weights. One side must give up a bit, or processors without VNNI overflow."""

    def __init__(self, weight: Tensor, bias: Tensor | None):
        super().__init__()
        self.scales = (weight.abs().amax(1) / 63).clamp(min=torch.finfo(weight.dtype).tiny)
        self.zero_points = torch.zeros_like(self.scales, dtype=torch.long)
        self.offset = None if bias is None else bias.detach()
        rounded = (weight / self.scales[:, None]).round().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(rounded, None)

    def forward(self, inputs: Tensor) -> Tensor:
        if not inputs.numel():  # a text with one span has no pairs
            return inputs.new_empty(*inputs.shape[:-1], len(self.scales))
        low, high = map(float, inputs.aminmax())
        # 254 steps leave one to spare for rounding the zero point up, so nothing needs clamping.
        scale = max(max(high, 0) - min(low, 0), _TINY) / 254
        zero_point = math.ceil(-min(low, 0) / scale)
        rounded = torch.add(torch.tensor(zero_point + 0.5), inputs, alpha=1 / scale).to(torch.uint8)
        weights = (self.packed, self.scales, self.zero_points, self.offset)
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            rounded, scale, zero_point, *weights, 1.0, 0, torch.float32, "none", [], ""
        )
        return outputs


class ColumnScaledLinear(nn.Module):
    """Centres and scales each input dimension, as `sample` suggests, and undoes that in the weights."""

    def __init__(self, layer: nn.Linear, sample: Tensor):
        super().__init__()
        mean = sample.mean(0)
        inputs, weights = (matrix.abs().amax(0).clamp(min=_TINY) for matrix in (sample - mean, layer.weight))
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
def quantise(model: NetworkModel) -> None:
    """Convert the model to int8 in place. It can then predict, but not be trained or saved."""
    if not (encoder := model.train(False).encoder):
        raise AdvcorefError("--int8 speeds up a Hugging Face encoder, and this model has none.")
    if not torch.backends.mkldnn.is_available():
        log.warning("This build of torch lacks oneDNN's 8-bit kernels, so the model stays in float32.")
        return
    encoder.wants_bf16 = False
    for name, sample in _sample_inputs(encoder).items():
        layer: Any = encoder.transformer.get_submodule(name)
        narrows = layer.in_features > layer.out_features
        encoder.transformer.set_submodule(
            name, RowScaledLinear(layer) if narrows else ColumnScaledLinear(layer, sample)
        )
    # The scorers' hidden layers run once for every candidate and every pair, and have no outliers.
    for scorer in [module for module in model.network.modules() if isinstance(module, Scorer)]:
        for position, layer in enumerate(scorer.rest[:-1]):
            scorer.rest[position] = Int8Linear(layer.weight, layer.bias)


def _sample_inputs(encoder: PretrainedEncoder) -> dict[str, Tensor]:
    """What each linear layer is given for one fixed text: [subwords, size]. Outliers hardly vary by text."""
    names = {layer: name for name, layer in encoder.transformer.named_modules() if type(layer) is nn.Linear}
    samples: dict[str, Tensor] = {}

    def note(layer: Any, arguments: tuple[Tensor, ...]) -> None:
        samples.setdefault(names[layer], arguments[0].reshape(-1, layer.in_features))

    hooks = [layer.register_forward_pre_hook(note) for layer in names]
    document = open_corpus("starter").documents("train")[0]
    encoder.features([excerpt(document, 0, min(_SAMPLE_WORDS, len(document.words)))])
    for hook in hooks:
        hook.remove()
    return samples
