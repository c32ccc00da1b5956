"""ANCOR: spoken French, under DeCOFre's split."""

import json
import re
from pathlib import Path

from ...core.errors import DataError
from ..textfile import read_text
from .download import Source
from .entry import SPLITS, Entry, SplitFiles, every_file

# The split lists five files that the pinned repository lacks.
ANCOR_ABSENT = {"014_C-6.tei", "023_C.tei", *(f"CO2_ESLO_00{number}_C.tei" for number in (1, 2, 3))}


def ancor_splits(folder: Path) -> SplitFiles:
    try:
        listed = json.loads(read_text(folder / "ancor.json"))["subcorpora"]
        return {
            split: [f"{_ancor_folder(name)}/{name}" for name in listed[split] if name not in ANCOR_ABSENT]
            for split in SPLITS
        }
    except (ValueError, KeyError, TypeError) as error:
        raise DataError("does not list ANCOR's train, dev and test files.", folder / "ancor.json") from error


def _ancor_folder(name: str) -> str:
    if re.match(r"\d[A-Z]{2}", name):
        return "OTG"
    return "UBS" if re.match(r"\d{3}_0000", name) else "ESLO_ANCOR"


ANCOR = Entry(
    "Spoken French, with mention features and typed links",
    "CC BY-NC-SA 4.0 (ESLO); CC BY-SA 4.0 (OTG, UBS)",
    "ANCOR: Muzerelle et al. (2014), with the split of Grobol's DeCOFre",
    "ancor-tei",
    ancor_splits,
    (
        Source(
            "LoicGrobol/decofre/2ac9024cc3346ee1b7df1b257d47820d31f903f7/datasets/ancor/",
            lambda _: ["ancor.json"],
            "9488e35358586f51da128b2680305c5d1c25260f2d24a2c57012ba41a92c2420",
        ),
        Source(
            "JyLIU-emma/MWE_coref/bfcc584ccf1734378b64635e32573a78d57a028a/1_corpus/ANCOR/",
            every_file(ancor_splits),
            "0a2d9ae5b703dd89e5bb548f70f6836cf0aef112a55eef712fad733bbeaae367",
        ),
    ),
    language="fr",
    singletons=True,
    model_licence="cc-by-nc-sa-4.0",
)
