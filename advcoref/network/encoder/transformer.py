"""A Hugging Face encoder, giving each word a few layers' states. It is frozen, or tuned from a layer up."""

import hashlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import accumulate
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import AutoModel

from ...core.document import Document
from ...core.errors import AdvcorefError
from ...core.files import json_hash
from ..architecture import Architecture
from ..batch import NO_WORD, Batch, Segments, send
from ..batching import Batching, batching_for
from ..dropout import QuickDropout
from ..layers import at_least_float32
from .adapters import add_adapters, is_adapter, merge_adapters, remove_adapters
from .casing import recase
from .stack import find_stack, run_layers
from .subwords import split_words

PRETRAINED = "encoder."  # how the names of its weights begin in a model
_FULL_ATTENTION = ("bert", "roberta", "xlm-roberta", "electra")  # families that need no pattern in their mask


class PretrainedEncoder(nn.Module):
    def __init__(self, architecture: Architecture, encoder_config: Any, pretrained: Any = None):
        super().__init__()
        self.transformer = AutoModel.from_config(encoder_config) if pretrained is None else pretrained
        if hasattr(self.transformer, "pooler"):
            self.transformer.pooler = None  # it would never get a gradient
        self.tokenizer: Any = None
        self.size = encoder_config.hidden_size
        # RoBERTa's first two positions are reserved, and XLNet gives -1 for no limit.
        positions = getattr(encoder_config, "max_position_embeddings", None) or -1
        self.segment_length = min(
            architecture.segment_length, positions - 2 if positions > 0 else sys.maxsize
        )
        self.tuning, self.lora_rank = architecture.tuning, architecture.lora_rank
        self.is_wholly_tuned = architecture.is_wholly_tuned
        self.wants_bf16 = architecture.encoder_precision == "bf16" and not self.is_wholly_tuned
        self.depth = encoder_config.num_hidden_layers
        self.frozen_depth = max(self.tuning.first_layer - 1, 0) if self.tuning else self.depth
        self.layers, self.recases = architecture.mixed(self.depth), architecture.recase
        self.freeze()

    def __getstate__(self) -> Any:
        """transformers' hooks for hidden states cannot be pickled. It adds them again when it needs them."""
        for module in self.transformer.modules():
            vars(module).pop("_output_capturing_hooks_installed", None)
            for key, hook in list(module._forward_hooks.items()):
                if getattr(hook, "__name__", "") == "output_capturing_hook":
                    del module._forward_hooks[key]
        return super().__getstate__()  # type: ignore[no-untyped-call]

    @property
    def uses_bf16(self) -> bool:
        """Only where the device has instructions for it. Elsewhere it would be far slower than float32."""
        if self.transformer.dtype in (torch.float16, torch.bfloat16):  # the user has converted the model
            return False
        if self.transformer.device.type == "cpu":
            return self.wants_bf16 and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
        return (
            self.wants_bf16 and self.transformer.device.type == "cuda" and torch.cuda.is_bf16_supported(False)
        )

    def kept_layers(self, depth: int) -> list[int]:
        """Of the layers up to `depth`, those whose states are needed again: the mixed and the highest."""
        return [*(layer for layer in self.layers if layer < depth), depth]

    def weights_hash(self, *context: object) -> str:
        """A SHA-256 of `context`, as JSON, and then of the pretrained weights, less any adapters."""
        digest = hashlib.sha256(json_hash(context).encode())
        for name, weight in sorted(self.transformer.named_parameters()):
            if not is_adapter(name):
                digest.update(weight.detach().cpu().contiguous().view(torch.uint8).numpy())
        return digest.hexdigest()

    def freeze(self) -> None:
        """Leave trainable only the pretrained weights that `tune_encoder` names. With LoRA that is none."""
        self.transformer.requires_grad_(False)
        if self.tuning and self.tuning.method == "all":
            for part in self._tuned_parts():
                part.requires_grad_(True)

    def start_tuning(self) -> None:
        """Before training. With LoRA, each linear layer from the first tuned layer up gets a new adapter."""
        if self.tuning and self.frozen_depth and not self.can_cut(min(self.frozen_depth, self.depth)):
            raise AdvcorefError(
                f"The {self.transformer.config.model_type} family cannot be cut between layers. "
                f"Use --tune {self.tuning.method}."
            )
        if self.tuning and self.tuning.method == "lora":
            tuned = {layer for part in self._tuned_parts() for layer in part.modules()}
            modules = self.transformer.named_modules()
            names = [name for name, layer in modules if layer in tuned and isinstance(layer, nn.Linear)]
            if not names:
                raise AdvcorefError("This encoder has no linear layers for LoRA to adapt. Use --tune all.")
            add_adapters(self.transformer, names, self.lora_rank)

    @torch.no_grad()
    def can_cut(self, depth: int) -> bool:
        """Whether this family's upper layers can go on from the states of its lower ones."""
        trial = [Document("trial", (words,)) for words in (("It", "works", "."), (".", "It", "works"))]
        training = self.training
        self.train(False)
        try:
            return torch.allclose(
                self.read(self.run_lower_layers(trial, depth)), self.read(self.embed(trial)), atol=0.05
            )
        except Exception:  # families that pad or transpose their states fail in many ways
            return False
        finally:
            self.train(training)

    def merge_adapters(self) -> dict[str, Tensor]:
        """After training: fold any adapters into the weights, and return their factors."""
        merge_adapters(self.transformer, factors := remove_adapters(self.transformer))
        return factors

    def _tuned_parts(self) -> list[nn.Module]:
        assert self.tuning
        method, first = self.tuning
        if first > self.depth:
            raise AdvcorefError(f"This encoder has {self.depth} layers, so none is tuned from layer {first}.")
        if self.is_wholly_tuned or (method, first) == ("lora", 1):
            return [self.transformer]
        if not (stack := find_stack(self.transformer)):
            raise AdvcorefError(f"This encoder's layers share their weights. Use --tune {method}.")
        return list(self.transformer.get_submodule(stack)[first - 1 :])

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.transformer.train(mode and self.is_wholly_tuned)
        return self

    def recased(self, document: Document) -> Document:
        """The document as the model reads it."""
        return recase(document, self.tokenizer) if self.recases else document

    def forward(self, batch: Batch) -> Tensor:
        """[words, layers, size], from the batch's cached features where it has them."""
        cached = batch.features
        if self.tuning:
            return self.finish(cached if isinstance(cached, Segments) else self.embed(batch.documents))
        return send(cached, batch.device) if isinstance(cached, Tensor) else self.features(batch.documents)

    def finish(self, segments: Segments) -> Tensor:
        """The features, [words, layers, size], with their gradient and not rounded."""
        states = self.read(segments)
        return states if self.is_wholly_tuned else nn.functional.layer_norm(states, [self.size])

    @torch.no_grad()
    def features(self, documents: Sequence[Document]) -> Tensor:
        """[words, layers, size]. Always rounded to float16, so that caching changes no prediction."""
        return nn.functional.layer_norm(self.read(self.embed(documents)), [self.size]).half()

    def embed(self, documents: Sequence[Document]) -> Segments:
        """The documents' subword embeddings, before any layer."""
        ids, words, lengths = split_words(documents, self.tokenizer, self.segment_length)
        embedded = self.transformer.get_input_embeddings()(send(torch.tensor(ids), self.transformer.device))
        return Segments(embedded[:, None], words, lengths)

    def run_lower_layers(self, documents: Sequence[Document], depth: int) -> Segments:
        """The subwords' states at `kept_layers(depth)`, from which `read` can go on."""

        def run(inputs: Tensor, mask: Tensor | None) -> list[Tensor]:
            states = run_layers(self.transformer, 1, depth, inputs, mask)
            return [states[layer] for layer in self.kept_layers(depth)]

        embedded = self.embed(documents)
        return embedded._replace(states=self._in_groups(embedded, run), depth=depth) if depth else embedded

    def read(self, segments: Segments) -> Tensor:
        """Run the layers that are left. Returns each word's mean subword state: [words, layers, size]."""

        def run(inputs: Tensor, mask: Tensor | None) -> list[Tensor]:
            states = (
                run_layers(self.transformer, segments.depth + 1, self.depth, inputs, mask)
                if segments.depth
                else self.transformer(
                    inputs_embeds=inputs, attention_mask=mask, output_hidden_states=True
                ).hidden_states
            )
            return [states[layer] for layer in self.layers if layer > segments.depth]

        device = self.transformer.device
        segments = segments._replace(states=send(segments.states, device))
        is_done = segments.depth == self.depth
        states = segments.states[:, :0] if is_done else self._in_groups(segments, run)
        if mixed_below := len(self.layers) - states.shape[1]:
            states = torch.cat([segments.states[:, :mixed_below], states], 1)
        rows = torch.tensor(segments.words) - NO_WORD  # row 0 takes the subwords that are in no word
        counts = send(rows.bincount(), device)
        sums = states.new_zeros(len(counts), *states.shape[1:]).index_add_(0, send(rows, device), states)
        return sums[1:] / counts[1:, None, None]

    def _in_groups(self, segments: Segments, run: Callable[[Tensor, Tensor | None], list[Tensor]]) -> Tensor:
        """`run`'s states for every subword, [subwords, layers, size], in calls that suit the device."""
        device, lengths = self.transformer.device, torch.tensor(segments.lengths)
        firsts = torch.tensor([0, *accumulate(segments.lengths)])
        inputs = nn.functional.pad(segments.states[:, -1], (0, 0, 0, 1)).to(self.transformer.dtype)
        outputs, positions, done = [], torch.empty(len(segments.words), dtype=torch.long), 0
        for group in _similar_lengths(segments.lengths, batching_for(device)):
            steps = torch.arange(segments.lengths[group[0]])
            real = steps < lengths[group, None]
            rows = (firsts[group, None] + steps).where(real, len(inputs) - 1)  # the last row is zeros
            padded = inputs.index_select(0, send(rows.flatten(), device)).view(*rows.shape, -1)
            with (
                self._precision(),
                QuickDropout() if self.transformer.training and padded.is_cpu else nullcontext(),
            ):
                states = run(padded, self._mask(real))
            outputs.append(torch.stack(states, 2).flatten(0, 1))
            positions[rows[real]] = done + real.flatten().nonzero()[:, 0]
            done += rows.numel()
        return at_least_float32(torch.cat(outputs).index_select(0, send(positions, device)))

    def _mask(self, real: Tensor) -> Tensor | None:
        """The attention mask, from the host's [segments, subwords] table of what is not padding."""
        if real.all():
            return None
        config, mask = self.transformer.config, send(real, self.transformer.device)
        # transformers reads a mask of two axes back from the device, to see if it masks anything.
        if config.model_type in _FULL_ATTENTION and config._attn_implementation == "sdpa":
            return mask[:, None, None].expand(-1, 1, real.shape[1], -1)
        return mask.long()

    def _precision(self) -> AbstractContextManager[Any]:
        return (
            torch.autocast(self.transformer.device.type, torch.bfloat16) if self.uses_bf16 else nullcontext()
        )


def _similar_lengths(lengths: Sequence[int], batching: Batching) -> Iterator[list[int]]:
    """Groups of segments to run together, each with its longest first."""
    group: list[int] = []
    for n in sorted(range(len(lengths)), key=lambda n: -lengths[n]):
        longest = lengths[group[0]] if group else 0
        if lengths[n] < batching.least_fill * longest or (len(group) + 1) * longest > batching.subwords:
            yield group
            group = []
        group.append(n)
    yield group
