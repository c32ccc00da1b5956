"""The options that `train` and `ablate` share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Data = Annotated[str | None, Option(help="A corpus name, a folder or a file.  [default: ontogum]")]
Language = Annotated[
    str | None,
    Option(metavar="CODE", help="Of your own files, as in es. The model remembers it.  [default: en]"),
]
Preset = Annotated[
    str | None, Option(help="base, tuned, small, accurate, large, lee2018 or lee2017.  [default: base]")
]
Network = Annotated[
    str | None,
    Option(metavar="NAME", help="See `advcoref networks`, or give my.py:Mine.  [default: the preset's]"),
]
Encoder = Annotated[str | None, Option(help="A Hugging Face id or a folder, in place of the preset's.")]
Tune = Annotated[
    str | None,
    Option(
        metavar="WHAT",
        help="What the encoder learns: none, lora or all. lora:4 starts at layer 4.  [default: the preset's]",
    ),
]
Norm = Annotated[str | None, Option(help="What has size eps: row, global or sign.  [default: row]")]
Epochs = Annotated[int | None, Option(help="How many passes over the training set.")]
MaxSteps = Annotated[int | None, Option(help="How many updates, instead of --epochs.")]
Config = Annotated[
    Path | None, Option(help="A TOML file of settings, or a run.json to repeat. Flags override it.")
]
Set = Annotated[
    list[str] | None, Option(metavar="NAME=VALUE", help="Any setting, as in model.antecedents=20.")
]
WordVectors = Annotated[
    str | None, Option(metavar="FILE", help="Static word vectors: a GloVe or word2vec text file.")
]
InitFrom = Annotated[str | None, Option(metavar="MODEL", help="Adapt this trained model to --data.")]
Track = Annotated[list[str] | None, Option(help="Also log to a tracker, such as tensorboard.")]
