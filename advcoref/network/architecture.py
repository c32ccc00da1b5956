"""The settings that shape a model. The defaults are Lee et al.'s of 2018; presets give the rest."""

import math
import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..core.settings import Count, DropRate, Share, Size


class Tuning(NamedTuple):
    """What is trained in an encoder."""

    method: str  # "lora" for adapters, or "all" for every weight
    first_layer: int  # layers count from 1, and 0 is the embeddings


def read_tuning(setting: bool | str) -> Tuning | None:
    """`tune_encoder` as in `false`, `true`, `"lora"` or `"all:7"`. None if nothing is trained."""
    written = {False: "none", True: "all"}.get(setting, setting)  # type: ignore[arg-type]
    if written == "none":
        return None
    if not (parts := re.fullmatch("(lora|all)(?::([1-9][0-9]{0,3}))?", str(written))):
        raise ValueError(
            f"tune_encoder takes none, lora or all, and a first layer as in lora:4, but not {setting!r}"
        )
    return Tuning(parts[1], int(parts[2] or parts[1] == "lora"))


@dataclass(frozen=True)
class Architecture:
    """The table `[model]`.

    Attributes:
        network: what finds mentions and links. `advcoref networks` lists them.
        encoder: a Hugging Face id, a folder or `none`.
        encoder_layers: how many of its lower layers to keep. 0 keeps all.
        tune_encoder: what it learns: `none`, `lora` or `all`, with a first layer as in `lora:4`.
        lora_rank: the rank of its adapters.
        mixed_layers: how many evenly spaced layers are mixed, unless all of it is tuned.
        segment_length: subwords that it reads at once. A word is the mean of its subwords.
        encoder_precision: `bf16` applies where the device has instructions for it, unless all of the encoder
            is tuned. Predictions then differ slightly between machines.
        recase: restore the usual case of text that is all in capitals, or has none.
        char_size: the size of a character's embedding.
        char_widths: the widths of the character CNN's filters. `[]` removes it.
        char_filters: how many filters each width has.
        lexical_dropout: dropout on the words' inputs.
        lstm_layers: the BiLSTM's depth.
        lstm_size: its size in each direction.
        lstm_dropout: its dropout.
        residual: add a projection of the BiLSTM's inputs to its outputs, and normalise the sum.
        head_values: what the span network's head attention averages: `states` (the paper), `lexical` (its
            2018 code) or `inputs` (its 2017 code).
        max_width: the span network's widest candidate.
        span_ratio: spans or heads kept for each word.
        min_spans: the fewest that are kept.
        markables: also learn every referring phrase, with its head, type and information status, after Zhu et
            al. (2023). It needs a corpus that has those, as OntoGUM does through GUM.
        antecedents: how many candidates are scored finely.
        coarse_scorer: takes the nearest (`none`), or the best by `bilinear`, or by `scaled`, which divides
            that by √size and adds a distance score.
        refinements: higher-order passes. The published `coref_depth` of 2 is 1 here.
        string_match: a pair feature: the same words, or one span's head in the other. The span network takes
            the last word for the head.
        feature_size: the size of the features' embeddings.
        ffnn_size: the size of both scorers' hidden layers.
        ffnn_depth: how many those are.
        dropout: the dropout everywhere else.
    """

    network: str = "span"

    # Words
    encoder: str = "none"
    encoder_layers: Count = 0
    tune_encoder: bool | str = False
    lora_rank: Size = 16
    mixed_layers: Size = 3
    segment_length: Size = 512
    encoder_precision: Literal["float32", "bf16"] = "float32"
    recase: bool = False
    char_size: Size = 8
    char_widths: tuple[Size, ...] = (3, 4, 5)
    char_filters: Size = 50
    lexical_dropout: DropRate = 0.5

    # Context
    lstm_layers: Count = 3
    lstm_size: Size = 200
    lstm_dropout: DropRate = 0.4
    residual: bool = False

    # Spans
    head_values: Literal["lexical", "inputs", "states"] = "lexical"
    max_width: Size = 30
    span_ratio: Share = 0.4
    min_spans: Size = 1
    markables: bool = False

    # Links
    antecedents: Size = 50
    coarse_scorer: Literal["none", "bilinear", "scaled"] = "bilinear"
    refinements: Count = 1
    string_match: bool = False

    # Both scorers
    feature_size: Size = 20
    ffnn_size: Size = 150
    ffnn_depth: Size = 2
    dropout: DropRate = 0.2

    def __post_init__(self) -> None:
        read_tuning(self.tune_encoder)

    @property
    def tuning(self) -> Tuning | None:
        return read_tuning(self.tune_encoder) if self.has_encoder else None

    @property
    def is_wholly_tuned(self) -> bool:
        """Whether the embeddings are trained too. The encoder then has dropout, and no layer mix."""
        return bool(self.tuning and not self.tuning.first_layer)

    @property
    def tunes_every_layer(self) -> bool:
        """Whether no layer's states can be cached, so that new text costs no more than old."""
        return bool(self.tuning and self.tuning.first_layer <= 1)

    def mixed(self, depth: int) -> list[int]:
        """The layers, of an encoder with `depth` of them, whose states the network reads."""
        count = 1 if self.is_wholly_tuned else self.mixed_layers
        return sorted({math.ceil(depth * n / count) for n in range(1, count + 1)})

    @property
    def has_encoder(self) -> bool:
        return self.encoder != "none"
