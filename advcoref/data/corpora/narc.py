"""NARC: Norwegian Bokmål, in CorefUD's format."""

import tomllib
from importlib.resources import files
from pathlib import Path

from .download import Source
from .entry import Entry, SplitFiles, every_file


def narc_splits(folder: Path) -> SplitFiles:
    listed = tomllib.loads(files(__package__).joinpath("narc_splits.toml").read_text("utf-8"))
    return {
        split: [f"output/narc/UD_ALIGNED_bokmaal/{split}/{name}.conllu" for name in names]
        for split, names in listed.items()
    }


NARC = Entry(
    "Norwegian Bokmål news, blogs and reports, with singletons and trees",
    "CC0 1.0; no text may be republished on its own",
    "NARC: Mæhlum et al. (2022), aligned to UD by Tollef Jørgensen",
    "narc",
    narc_splits,
    (
        Source(
            "tollefj/UD-NARC/d2779f9759a544be328a22bd8f2ab6d882013fb6/",
            every_file(narc_splits),
            "b165e434dfda1bbf1aa64b8695bc0396d5398c4b10ad6b2d08c0487ef75ea90d",
        ),
    ),
    language="nb",
    singletons=True,
    model_licence="cc0-1.0",
)
