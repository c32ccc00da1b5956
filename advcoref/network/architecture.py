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
    network: str = "span"  # see `advcoref networks`

    # Words
    encoder: str = "none"  # a Hugging Face id or a folder
    encoder_layers: Count = 0  # keep only this many of its lower layers; 0 keeps all
    tune_encoder: bool | str = False  # see `read_tuning`
    lora_rank: Size = 16
    mixed_layers: Size = 3  # how many evenly spaced layers are mixed, unless all of it is tuned
    segment_length: Size = 512  # subwords that the encoder reads at once
    encoder_precision: Literal["float32", "bf16"] = "float32"  # where the device has bf16
    recase: bool = False  # restore the usual case of text that is all in capitals, or has none
    char_size: Size = 8
    char_widths: tuple[Size, ...] = (3, 4, 5)  # none: no character CNN
    char_filters: Size = 50
    lexical_dropout: DropRate = 0.5

    # Context
    lstm_layers: Count = 3
    lstm_size: Size = 200  # in each direction
    lstm_dropout: DropRate = 0.4
    residual: bool = False  # add a projection of the inputs to the LSTM's outputs, and normalise the sum

    # Spans
    head_values: Literal["lexical", "inputs", "states"] = "lexical"
    max_width: Size = 30
    span_ratio: Share = 0.4  # spans kept for each word
    min_spans: Size = 1
    markables: bool = False  # also learn a corpus's markables, with their heads, types and statuses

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
