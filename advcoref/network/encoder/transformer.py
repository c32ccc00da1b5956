"""A Hugging Face encoder, giving one vector a word: tuned, or frozen under a learned mix of its layers."""

import hashlib
import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from ...document import Document
from ...files import json_hash
from ..architecture import Architecture
from ..batch import Batch
from ..dropout import QuickDropout
from ..layers import at_least_float32
from .subwords import Subwords, special_ids, split_words

_CPU_GROUP, _GPU_GROUP = 512, 16384  # subwords run at once; on a CPU, more would only miss the cache


class LayerMix(nn.Module):
    """ELMo's scalar mix, over layers that are standardised dimension by dimension.

    A few of a transformer's dimensions are tens of times larger than the rest. Left so, they would drown
    the others once dropout switches them on and off.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, layers: int, size: int):
        super().__init__()
        self.logits = nn.Parameter(torch.zeros(layers))
        self.scale = nn.Parameter(torch.ones(1))
        self.register_buffer("mean", torch.zeros(layers, size))
        self.register_buffer("deviation", torch.ones(layers, size))

    def fit(self, features: Tensor) -> None:
        deviation, mean = torch.std_mean(features.float(), dim=0, correction=0)
        self.mean.copy_(mean)
        self.deviation.copy_(deviation.clamp(min=0.01))

    def forward(self, features: Tensor) -> Tensor:  # [words, layers, size] -> [words, size]
        weights = (self.scale * self.logits.softmax(0))[:, None] / self.deviation
        mixed = -(self.mean * weights).sum(0)
        for layer, weight in zip(features.unbind(1), weights, strict=True):
            mixed = mixed.addcmul(layer.to(weight.dtype), weight)
        return mixed


class PretrainedEncoder(nn.Module):
    def __init__(self, architecture: Architecture, encoder_config: Any, pretrained: Any = None):
        super().__init__()
        self.network = AutoModel.from_config(encoder_config) if pretrained is None else pretrained
        if hasattr(self.network, "pooler"):
            self.network.pooler = None  # it would never get a gradient
        self.tokenizer: Any = None
        self.size = encoder_config.hidden_size
        # RoBERTa's first two positions are reserved, and XLNet gives -1 for no limit.
        positions = getattr(encoder_config, "max_position_embeddings", None) or -1
        self.segment_length = min(
            architecture.segment_length, positions - 2 if positions > 0 else sys.maxsize
        )
        self.tuned = architecture.tune_encoder
        self.wants_bf16 = architecture.encoder_precision == "bf16" and not self.tuned
        depth = encoder_config.num_hidden_layers
        count = 1 if self.tuned else architecture.mixed_layers
        self.layers = sorted({math.ceil(depth * n / count) for n in range(1, count + 1)})
        self.mix = None if self.tuned else LayerMix(len(self.layers), self.size)
        self.freeze()

    def __getstate__(self) -> Any:
        """transformers' hooks for hidden states cannot be pickled. It adds them again when it needs them."""
        for module in self.network.modules():
            vars(module).pop("_output_capturing_hooks_installed", None)
            for key, hook in list(module._forward_hooks.items()):
                if getattr(hook, "__name__", "") == "output_capturing_hook":
                    del module._forward_hooks[key]
        return super().__getstate__()  # type: ignore[no-untyped-call]

    @property
    def uses_bf16(self) -> bool:
        """Only where the device has instructions for it. Elsewhere it would be far slower than float32."""
        if self.network.dtype in (torch.float16, torch.bfloat16):  # its owner has chosen a precision
            return False
        if self.network.device.type == "cpu":
            return self.wants_bf16 and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
        return self.wants_bf16 and self.network.device.type == "cuda" and torch.cuda.is_bf16_supported(False)

    def weights_hash(self, *context: object) -> str:
        """A SHA-256 of `context`, as JSON, and then of the pretrained weights."""
        digest = hashlib.sha256(json_hash(context).encode())
        for _, weight in sorted(self.network.named_parameters()):
            digest.update(weight.detach().cpu().contiguous().view(torch.uint8).numpy())
        return digest.hexdigest()

    def freeze(self) -> None:
        self.network.requires_grad_(self.tuned)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.network.train(mode and self.tuned)
        return self

    def forward(self, batch: Batch) -> Tensor:  # [words, size]
        if self.mix is None:
            return self.read(*self.embed(batch.documents))[:, 0]
        mixed: Tensor = self.mix(self.features(batch.documents) if batch.features is None else batch.features)
        return mixed

    @torch.no_grad()
    def features(self, documents: Sequence[Document]) -> Tensor:
        """[words, layers, size]. Always rounded to float16, so that caching changes no prediction."""
        with torch.autocast(self.network.device.type, torch.bfloat16) if self.uses_bf16 else nullcontext():
            states = self.read(*self.embed(documents))
        return nn.functional.layer_norm(states, [self.size]).half()

    def embed(self, documents: Sequence[Document]) -> tuple[Tensor, Subwords]:
        specials = sum(map(len, special_ids(self.tokenizer)))
        subwords = split_words(documents, self.tokenizer, max(self.segment_length - specials, 1))
        # One lookup, because each would fill a gradient as large as the vocabulary.
        ids = [*subwords.ids, *(n for side in special_ids(self.tokenizer) for n in side)]
        return self.network.get_input_embeddings()(torch.tensor(ids, device=self.network.device)), subwords

    def read(self, embedded: Tensor, subwords: Subwords) -> Tensor:
        """Each word's mean subword state: [words, layers, size]. The special tokens end `embedded`."""
        lengths = [stop - start for start, stop in subwords.segments]
        *segments, before, after = embedded.split([*lengths, *map(len, special_ids(self.tokenizer))])
        states: dict[int, Tensor] = {}
        for group in _similar_lengths(lengths, _CPU_GROUP if embedded.is_cpu else _GPU_GROUP):
            hidden = self._run([torch.cat([before, segments[n], after]) for n in group])
            for n, row in zip(group, hidden, strict=True):
                states[n] = row[len(before) : len(before) + lengths[n]]
        ordered = at_least_float32(torch.cat([states[n] for n in range(len(lengths))]))
        words = torch.tensor(subwords.words, device=embedded.device)
        sums = ordered.new_zeros(subwords.words[-1] + 1, *ordered.shape[1:]).index_add_(0, words, ordered)
        return sums / words.bincount()[:, None, None]

    def _run(self, segments: list[Tensor]) -> Tensor:  # [segments, subwords, layers, size]
        real = [segment.new_ones(len(segment), dtype=torch.long) for segment in segments]
        with QuickDropout() if self.network.training and real[0].is_cpu else nullcontext():
            hidden = self.network(
                inputs_embeds=pad_sequence(segments, batch_first=True),
                attention_mask=pad_sequence(real, batch_first=True),
                output_hidden_states=True,
            ).hidden_states
        return torch.stack([hidden[layer] for layer in self.layers], 2)


def _similar_lengths(lengths: Sequence[int], limit: int) -> Iterator[list[int]]:
    """Groups of segments to run together, with at most a tenth of padding."""
    group: list[int] = []
    for n in sorted(range(len(lengths)), key=lambda n: -lengths[n]):
        longest = lengths[group[0]] if group else 0
        if lengths[n] < 0.9 * longest or (len(group) + 1) * longest > limit:
            yield group
            group = []
        group.append(n)
    yield group
