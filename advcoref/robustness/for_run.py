"""The part of a scorecard that a run folder keeps for its model card: figures, and no text or paths."""

from contextlib import suppress

from ..core.errors import AdvcorefError
from ..core.runs import Run
from ..evaluation.store import find_result, read_results, store_result
from ..scoring.effects import holm
from .battery import Battery
from .results import Card, Challenge, Example, Scorecard

NAME = "model"  # stands for the resolver's name, which may be a path


def store_scorecard(run: Run, scorecard: Scorecard, name: str, battery: Battery) -> None:
    """Keep the resolver `name`'s part, with the tests that an earlier scorecard of the same text had."""
    card = scorecard.resolvers[name]
    if not card.clean or card.clean["settings"] or card.failed_documents:  # samples are a setting too
        return
    names = {spec: perturbation.name for spec, perturbation in battery.perturbations.items()}
    kept = card.model_copy(deep=True)
    kept.clean, kept.examples, kept.failures = {"data_hash": scorecard.data_hash}, [], {}
    kept.perturbations = {names[spec]: cost for spec, cost in kept.perturbations.items()}
    kept.challenges = {
        test: Challenge(headlines=scores.headlines) for test, scores in card.challenges.items()
    }
    for mean in filter(None, [kept.mean, *kept.families.values()]):
        mean.perturbations = [names[spec] for spec in mean.perturbations]
    if kept.search:
        kept.search.examples = [Example(minimal=example.minimal) for example in kept.search.examples]
    with suppress(AdvcorefError):  # measuring again repairs a damaged scorecard
        if earlier := find_result(read_results(run, Scorecard), scorecard.key):
            _add_earlier_tests(kept, earlier.resolvers[NAME])
    alone = {"left_out": [], "rates": {}, "resolvers": {NAME: kept}, "comparisons": []}
    store_result(run, scorecard.model_copy(update=alone))


def _add_earlier_tests(card: Card, earlier: Card) -> None:
    card.challenges, card.search = earlier.challenges | card.challenges, card.search or earlier.search
    if not card.perturbations:
        card.perturbations, card.mean, card.families = earlier.perturbations, earlier.mean, earlier.families
    elif earlier.perturbations.keys() - card.perturbations:
        # No figures by text are stored, so there is no mean over both calls. Their tests form one family.
        card.perturbations, card.mean, card.families = earlier.perturbations | card.perturbations, None, {}
        costs = list(card.perturbations.values())
        for changes in (costs, [cost.touched for cost in costs if cost.touched]):
            p_values = [change.p for change in changes if change.p is not None]
            corrected = holm(p_values) if len(p_values) == len(changes) else [None] * len(changes)
            for change, p in zip(changes, corrected, strict=True):
                change.p_corrected = p
