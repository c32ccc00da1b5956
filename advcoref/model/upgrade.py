"""The names that weights had in version 1 of a model's folder and of a checkpoint."""

import re

_SPAN_PARTS = "words|span_encoder|mention_scorer|coarse_scorer|antecedent_scorer|markable_scorer"
RENAMED = {
    r"^words\.transformer\.network\.": "encoder.transformer.",
    r"^words\.transformer\.mix\.": "network.words.mix.",
    **{rf"^{part}\.": f"network.{part}." for part in _SPAN_PARTS.split("|")},
}


def upgraded_name(name: str) -> str:
    """Today's name for a weight. One of today's stays as it is."""
    for pattern, replacement in RENAMED.items():
        name = re.sub(pattern, replacement, name)
    return name
