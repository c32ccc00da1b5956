"""What a run folder keeps of a scorecard, for its model card: figures, and no text or paths."""

import logging
from typing import Any

from ..core.errors import AdvcorefError
from ..core.runs import Run, slug
from ..evaluation.store import SCORECARD, read_scorecards
from .battery import Battery
from .scorecard import SEARCH, Scorecard

log = logging.getLogger(__name__)

NAME = "model"


def store_scorecard(run: Run, scorecard: Scorecard, name: str, battery: Battery) -> None:
    """Keep the resolver `name`'s part, with the tests that an earlier scorecard of the same text had."""
    card = scorecard["resolvers"][name]
    if not run.exists or not card["clean"] or scorecard["sample_words"] or card["clean"]["settings"]:
        return
    kept: dict[str, Any] = {
        **{field: card[field] for field in ("clean_score", "errors")},
        "clean": {"data_hash": scorecard["data_hash"]},
        "perturbations": {
            battery.perturbations[spec].name: own for spec, own in card["perturbations"].items()
        },
        "challenges": {test: {"headlines": own["headlines"]} for test, own in card["challenges"].items()},
        "failures": {},
    }
    if SEARCH in card:
        examples = [{"minimal": own["minimal"]} for own in card[SEARCH]["examples"]]
        kept[SEARCH] = {**card[SEARCH], "examples": examples}
    title = slug(f"{SCORECARD}-{scorecard['corpus']}-{scorecard['split']}")
    try:
        earlier = read_scorecards(run).get(title, {})
        if all(earlier.get(field) == scorecard[field] for field in ("data_hash", "seed")):
            old = earlier["resolvers"][NAME]
            kept = old | kept | {field: old[field] | kept[field] for field in ("perturbations", "challenges")}
        run.write_result(title, {**scorecard, "kind": SCORECARD, "left_out": [], "resolvers": {NAME: kept}})
    except AdvcorefError as error:
        log.info("The scorecard is not stored. %s", error)
