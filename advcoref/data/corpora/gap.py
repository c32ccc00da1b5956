"""GAP: gender-balanced pronouns, each with two candidate names."""

from ..formats.gap import read_gap_files
from .download import Source
from .entry import Entry, every_file

GAP_SPLITS = {split: [f"gap-{split}.tsv"] for split in ("development", "validation", "test")}


GAP = Entry(
    "A pronoun and two names, from Wikipedia",
    "Apache-2.0",
    "GAP: Webster, Recasens, Axelrod and Baldridge (2018)",
    "gap",
    lambda _: GAP_SPLITS,
    (
        Source(
            "google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80/",
            every_file(lambda _: GAP_SPLITS),
            "569caabf31c57ec197ab9f14f7031d1fe35d04ea4d17741e338e08b1009069a6",
        ),
    ),
    kind="gap",
    read_rows=read_gap_files,
)
