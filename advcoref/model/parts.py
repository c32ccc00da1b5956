"""A model's two parts: a pretrained encoder, and the network that reads its features."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from ..network.batch import Batch
from ..network.catalogue import find_saved_network
from ..network.config import CorefConfig
from ..network.contract import Network, Output
from ..network.encoder.transformer import PRETRAINED, PretrainedEncoder
from ..network.ensemble import Ensemble


class NetworkModel(PreTrainedModel):
    """`transformer` is used as the encoder, in place of a new one built from `config`."""

    config_class = CorefConfig
    config: CorefConfig
    _supports_sdpa = True

    def __init__(self, config: CorefConfig, transformer: Any = None):
        super().__init__(config)
        architecture = config.architecture
        kind = find_saved_network(architecture.network)
        self.encoder = (
            PretrainedEncoder(architecture, config.encoder_config, transformer)
            if architecture.has_encoder
            else None
        )
        self.network: Network = Ensemble(config, kind) if config.members else kind(config)
        self.post_init()  # type: ignore[no-untyped-call]

    def features(self, batch: Batch) -> Tensor | None:
        """What the network reads of the encoder: [words, layers, size]."""
        return self.encoder(batch) if self.encoder else None

    def forward(self, batch: Batch, train_mentions: bool = False) -> Output:
        """The coreference loss, the kept spans' link scores and, if asked, the mention loss."""
        output: Output = self.network(self.features(batch), batch, train_mentions)
        return output

    def _init_weights(self, module: nn.Module) -> None:
        """Each part initialises itself, and the default here would overwrite that."""

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Any:
        """`.half()` and its like convert the pretrained encoder alone. The small rest needs float32."""
        named = (*self.named_parameters(), *self.named_buffers())
        exempt = {id(tensor) for name, tensor in named if not name.startswith(PRETRAINED)}

        def convert(tensor: Tensor) -> Tensor:
            converted = fn(tensor)
            is_halved = converted.dtype in (torch.float16, torch.bfloat16) and id(tensor) in exempt
            return tensor.to(converted.device) if is_halved else converted

        return super()._apply(convert, recurse)  # type: ignore[no-untyped-call]
