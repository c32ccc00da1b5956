"""The word encoder: from a batch's words to the states that spans are made of."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ...core.errors import AdvcorefError
from ..batch import Batch
from ..config import CorefConfig
from ..dropout import Dropout
from ..layers import at_least_float32, linear_layer
from .characters import CharacterCnn
from .lstm import HighwayBiLstm
from .transformer import PretrainedEncoder
from .word_vectors import WordVectors


class WordStates(NamedTuple):
    states: Tensor  # [words, state size]
    head_values: Tensor  # [words, head size]


class WordEncoder(nn.Module):
    def __init__(self, config: CorefConfig, pretrained: Any = None):
        super().__init__()
        shape = config.architecture
        self.static = WordVectors(config.word_vectors) if config.word_vectors else None
        self.characters = CharacterCnn(shape, config.characters) if shape.char_widths else None
        self.transformer = (
            PretrainedEncoder(shape, config.encoder_config, pretrained) if shape.has_encoder else None
        )
        self.lexical_size = sum(part.size for part in (self.static, self.characters) if part)
        self.input_size = inputs = self.lexical_size + (self.transformer.size if self.transformer else 0)

        self.dropout = Dropout(shape.lexical_dropout)
        self.schemes = nn.Parameter(0.5 * torch.randn(config.schemes, inputs)) if config.schemes > 1 else None
        self.lstm = HighwayBiLstm(shape, inputs) if shape.lstm_layers else None
        self.state_size = 2 * shape.lstm_size if shape.lstm_layers or shape.residual else inputs
        self.shortcut = linear_layer(inputs, self.state_size) if shape.residual else None
        self.norm = nn.LayerNorm(self.state_size) if shape.residual else nn.Identity()

        self.head_values = shape.head_values
        sizes = {"lexical": self.lexical_size, "inputs": inputs, "states": self.state_size}
        self.head_size = sizes[shape.head_values]
        if not inputs or not self.head_size:
            raise AdvcorefError(
                "These settings leave nothing to read words with. Set char_widths = [3, 4, 5]."
            )

    def restart_schemes(self, count: int) -> None:
        """Before training on a mixture: each of its `count` schemes starts as the one predicted so far."""
        first = torch.zeros(self.input_size) if self.schemes is None else self.schemes[0].detach()
        self.schemes = nn.Parameter(first.repeat(count, 1))

    def forward(self, batch: Batch) -> WordStates:
        return self.contextualise(self.inputs(batch), batch)

    def inputs(
        self, batch: Batch, by_characters: Tensor | None = None, context: Tensor | None = None
    ) -> Tensor:
        """[words, static + characters + context]. A part that is given is not computed again."""
        if by_characters is None and self.characters:
            by_characters = self.characters.read(batch.words)
        if context is None and self.transformer:
            context = self.transformer(batch)
        static = self.static(batch.words) if self.static else None
        return torch.cat(
            [at_least_float32(part) for part in (static, by_characters, context) if part is not None], 1
        )

    def contextualise(self, inputs: Tensor, batch: Batch) -> WordStates:
        dropped = self.dropout(inputs)
        if self.schemes is not None:
            schemes = batch.tensor(document.scheme for document in batch.documents)
            dropped = dropped + self.schemes.index_select(0, schemes[batch.document_index])
        states = self.lstm(dropped, batch) if self.lstm else dropped
        if self.shortcut:
            projected = at_least_float32(self.shortcut(dropped))
            states = self.norm(states + projected if self.lstm else projected)
        if self.head_values == "lexical":
            return WordStates(states, self.dropout(inputs[:, : self.lexical_size]))
        return WordStates(states, dropped if self.head_values == "inputs" else states)
