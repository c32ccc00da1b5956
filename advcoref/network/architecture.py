"""The settings that shape a model. The defaults are Lee et al.'s of 2018; presets give the rest."""

from dataclasses import dataclass
from typing import Literal

from ..settings import Count, DropRate, Share, Size


@dataclass(frozen=True)
class Architecture:
    # Words
    encoder: str = "none"  # a Hugging Face id or a folder
    encoder_layers: Count = 0  # keep only this many of its lower layers; 0 keeps all
    tune_encoder: bool = False
    mixed_layers: Size = 3  # how many evenly spaced layers of a frozen encoder are mixed
    segment_length: Size = 512  # subwords that the encoder reads at once
    encoder_precision: Literal["float32", "bf16"] = "float32"  # of a frozen one, where the device has bf16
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

    @property
    def has_encoder(self) -> bool:
        return self.encoder != "none"
