"""The word encoder: from a batch's words and their features to the states that mentions are made of."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ...core.errors import AdvcorefError
from ..batch import Batch
from ..config import CorefConfig
from ..dropout import Dropout
from ..layers import at_least_float32, linear_layer
from .characters import CharacterCnn
from .lstm import HighwayBiLstm
from .mix import LayerMix
from .word_vectors import WordVectors


class WordStates(NamedTuple):
    states: Tensor  # [words, state size]
    head_values: Tensor  # [words, head size]


class WordSite(NamedTuple):
    """A site before the spans."""

    values: Tensor  # [rows, dim]
    words: Tensor  # [rows], the word of the batch that each stands for
    resume: Callable[[Tensor], WordStates]  # runs what follows the site, and nothing before it
    mask: Tensor | None = None  # [rows, dim], where rows are of unequal length


class WordEncoder(nn.Module):
    def __init__(self, config: CorefConfig):
        super().__init__()
        shape, encoder = config.architecture, config.encoder_config
        self.static = WordVectors(config.word_vectors) if config.word_vectors else None
        self.characters = CharacterCnn(shape, config.characters) if shape.char_widths else None
        is_mixed = shape.has_encoder and not shape.is_wholly_tuned
        self.mix = (
            LayerMix(len(shape.mixed(encoder.num_hidden_layers)), encoder.hidden_size) if is_mixed else None
        )
        self.lexical_size = sum(part.size for part in (self.static, self.characters) if part)
        self.input_size = inputs = self.lexical_size + (encoder.hidden_size if shape.has_encoder else 0)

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

    def forward(self, features: Tensor | None, batch: Batch) -> WordStates:
        """`features` are the encoder's: [words, layers, size]."""
        return self.contextualise(self.inputs(batch, self._mixed(features)), batch)

    def site(self, site: str, features: Tensor | None, batch: Batch) -> WordSite:
        """`inputs` has a row for each word's input vector, and `chars` for its characters' embeddings."""
        context, words = self._mixed(features), torch.arange(len(batch.words), device=batch.device)
        if site == "inputs":
            return WordSite(self.inputs(batch, context), words, lambda rows: self.contextualise(rows, batch))
        cnn = self.characters
        assert site == "chars" and cnn, f"the network must define word_site() for its site {site!r}"
        embedded, real = cnn.embed(batch.words)

        def resume(rows: Tensor) -> WordStates:
            return self.contextualise(
                self.inputs(batch, context, cnn(rows.reshape_as(embedded), real)), batch
            )

        return WordSite(embedded.flatten(1), words, resume, real[..., None].expand_as(embedded).flatten(1))

    def _mixed(self, features: Tensor | None) -> Tensor | None:
        if features is None:
            return None
        mixed: Tensor = self.mix(features) if self.mix else features[:, 0]
        return mixed

    def inputs(self, batch: Batch, context: Tensor | None, by_characters: Tensor | None = None) -> Tensor:
        """[words, static + characters + context]. The characters are read unless they are given."""
        if by_characters is None and self.characters:
            by_characters = self.characters.read(batch.words)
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
