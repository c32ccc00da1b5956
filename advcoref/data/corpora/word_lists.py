"""Word lists that are downloaded as the corpora are."""

from pathlib import Path

from .download import Source
from .entry import locate

FIRST_NAMES = "firstname-gender-score.txt"

_NAMES = Source(
    "sanjayss34/adv_coref",
    "ba48f4c3d7b3f8a2a31317e6c6746b643dda77be",
    "",
    lambda _: [FIRST_NAMES],
    "d7a8209d2b85326f093981da631596cffee746621336a0afa9aa79728e83b429",
)


def first_names_file() -> Path:
    """Subramanian and Roth's list of first names, each with the share of its bearers who are male."""
    return locate("names/adv_coref", (_NAMES,)) / FIRST_NAMES
