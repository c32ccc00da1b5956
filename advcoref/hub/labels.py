"""Takes the words of private data out of a model's config: its genres, and its markables' labels.

A genre may be the start of a document's key. Each such name only picks a row of weights, and raw text has
none. So a placeholder leaves the weights, and every prediction on raw text, as they were.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ..core.runs import READY_FOLDER, ready_names
from ..model.coref import CorefModel
from ..network.config import CorefConfig

CAVEAT = (
    "The names of some training genres are private. This copy takes a document of such a genre for one of "
    "no genre, as it does raw text, so its scores on those documents may differ from the ones given here."
)


def withhold_labels(config: CorefConfig, results: Iterable[Mapping[str, Any]]) -> bool:
    """Keep only the names that a ready model or the published `results` show anyway.

    Returns whether any genre was withheld.
    """
    ready = [CorefModel.read_config(str(READY_FOLDER / name)) for name in ready_names()]
    public = {genre for result in results for genre in result.get("scores", {}).get("genres", ())}
    for tables in (tables for model in ready for tables in _tables(model)):
        public.update(tables["genres"], *(tables["markable_labels"] or {}).values())
    has_private_genres = any(not public.issuperset(tables["genres"]) for tables in _tables(config))
    for tables in _tables(config):
        tables["genres"] = withheld(tables["genres"], public)
        if labels := tables["markable_labels"]:
            tables["markable_labels"] = {name: withheld(values, public) for name, values in labels.items()}
    return has_private_genres


def _tables(config: CorefConfig) -> list[dict[str, Any]]:
    """Wherever a config has labels: among its own attributes, and for each member of an ensemble."""
    return [vars(config), *config.members]


def withheld(names: Sequence[str], public: Collection[str]) -> list[str]:
    """`names`, with a numbered placeholder for each that is not `public`."""
    return [name if name in public else f"withheld-{number}" for number, name in enumerate(names, 1)]
