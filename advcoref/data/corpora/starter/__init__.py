"""The small model-labelled corpora that ship in the package."""

from ...formats.gap import read_gap_files
from ..entry import SPLITS, Entry

_STARTER_CREDIT = "Written and labelled by a language model for advcoref. Its scores are never a result."

STARTER = Entry(
    "Short model-labelled documents, to try things on",
    "Apache-2.0",
    _STARTER_CREDIT,
    "starter",
    lambda _: {split: [f"{split}.jsonl"] for split in SPLITS},
    model_licence="apache-2.0",
)
STARTER_GAP = Entry(
    "Model-labelled rows in GAP's format, to try things on",
    "Apache-2.0",
    _STARTER_CREDIT,
    "starter",
    lambda _: {"test": ["gap.tsv"]},
    kind="gap",
    read_rows=read_gap_files,
)
