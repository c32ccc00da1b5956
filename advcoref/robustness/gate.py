"""The check behind `--max-drop`. A run that could not have shown a loss does not pass it."""

from collections.abc import Collection, Iterator

from .results import Scorecard


def objections(scorecard: Scorecard, max_drop: float, named: Collection[str] = ()) -> Iterator[str]:
    """A sentence for each reason why the scorecard fails. If there are none, it passes.

    Args:
        max_drop: the most points that a perturbation may cost.
        named: the perturbations that were asked for by name, each of which must change some text.
    """
    if scorecard.left_out:
        yield (
            f"--max-drop cannot pass a run that left out {', '.join(scorecard.left_out)}. Make them "
            "available, or choose the tests with --perturbation, --challenge or --no-challenges."
        )
    for name, card in scorecard.resolvers.items():
        if card.failures:
            yield f"--max-drop cannot pass {name}: it has no result for {', '.join(card.failures)}."
        if count := sum(card.failed_documents.values()):
            tests = ", ".join(card.failed_documents)
            yield f"--max-drop cannot pass {name}: it failed on {count:,} document(s), under {tests}."
        if card.nothing_to_lose:
            yield f"--max-drop cannot pass {name}: {card.nothing_to_lose}."
        idle = [spec for spec, cost in card.perturbations.items() if not cost.changed_documents]
        if len(idle) == len(card.perturbations) and not card.failures:
            yield f"--max-drop cannot pass {name}: no perturbation changed this data."
        elif untested := [spec for spec in idle if spec in named]:
            yield f"--max-drop cannot pass {name}: {', '.join(untested)} changed nothing in this data."
        for spec, cost in card.perturbations.items():
            if -cost.change > max_drop:
                yield f"{name} loses {-cost.change:.2f} under {spec}, more than --max-drop {max_drop:g}."
