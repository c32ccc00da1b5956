"""A scorecard in sentences: who was tested, what was found, and what limits the findings."""

from collections.abc import Iterator, Mapping

from ..evaluation.changes import Change
from ..robustness.results import Comparison, MeanCost, Scorecard
from ..scoring.effects import FEWEST_DOCUMENTS
from .scorecard_cells import short_names

NAMED = 3  # perturbations in a finding


def legend(scorecard: Scorecard) -> Iterator[str]:
    """Explains shortened names, and gives each resolver's note."""
    for name, short in short_names(scorecard).items():
        note = scorecard.resolvers[name].note
        if short != name:
            yield f"{short} is {name}" + (f" ({note})." if note else ".")
        elif note:
            yield f"{name}: {note}."


def findings(scorecard: Scorecard) -> Iterator[str]:
    names = short_names(scorecard)
    for name, card in scorecard.finished.items():
        tests = {
            spec: cost
            for spec, cost in card.perturbations.items()
            if cost.changed_documents and not scorecard.has_too_few_texts(cost)
        }
        losses = {spec: cost for spec, cost in tests.items() if cost.change < 0 and cost.is_beyond_noise}
        if card.perturbations and card.nothing_to_lose:
            yield f"The tests cannot tell how robust {names[name]} is: {card.nothing_to_lose}."
        elif losses:
            share = f"{len(losses)} of {len(tests)} perturbations"
            yield f"{names[name]} loses beyond noise under {share}. The worst: {_largest(losses)}."
        elif tests:
            yield f"{names[name]} loses nothing beyond noise under {len(tests)} perturbation(s)."
    for pair in scorecard.comparisons:
        if not any(scorecard.resolvers[name].nothing_to_lose for name in (pair.a, pair.b)) and pair.mean:
            yield " ".join(_compared(scorecard, pair, pair.mean))


def _compared(scorecard: Scorecard, pair: Comparison, mean: MeanCost) -> Iterator[str]:
    a, b = map(short_names(scorecard).__getitem__, (pair.a, pair.b))
    if mean.is_beyond_noise:
        better, worse = (b, a) if mean.change > 0 else (a, b)
        less = f"{abs(mean.change):.1f} points less"
        if scorecard.resolvers[pair.b if mean.change > 0 else pair.a].paired_texts is not None:
            yield f"{better} loses {less} than {worse} on average, but failed on other texts even when clean."
        elif mean.relative.is_beyond_noise and mean.relative.change * mean.change > 0:
            yield f"{better} is more robust than {worse}: it loses {less} on average."
        else:  # a weaker resolver has less to lose
            yield f"{better} loses {less} than {worse} on average, but not clearly as a share of its score."
    elif (mean.changed_texts or 0) < FEWEST_DOCUMENTS:
        yield f"So few texts cannot tell whether {a} or {b} is more robust."
    else:
        yield f"The tests do not show that either of {a} and {b} loses less on average."
    differing = {spec: change for spec, change in pair.perturbations.items() if change.is_beyond_noise}
    for name, sign in ((a, -1), (b, 1)):
        if better_under := {spec: change for spec, change in differing.items() if sign * change.change > 0}:
            yield f"{name} loses less under {_largest(better_under, sign)}."
    cards = scorecard.resolvers[pair.a], scorecard.resolvers[pair.b]
    if any(card.paired_texts is not None for card in cards):
        yield "This compares only the texts that both answered when clean."
    elif any(card.failed_documents for card in cards):
        yield "This counts failed documents as empty answers."


def _largest(changes: Mapping[str, Change], sign: int = 1) -> str:
    specs = sorted(changes, key=lambda spec: -abs(changes[spec].change))
    return ", ".join(f"{spec} ({sign * changes[spec].change:+.1f})" for spec in specs[:NAMED])


def caveats(scorecard: Scorecard) -> Iterator[str]:
    if match := scorecard.settings.get("match"):
        by = "their heads" if match == "head" else "all their words"
        yield (
            f"Mentions are matched by {by}, with zeros, as the CorefUD scorer does. The chains with an "
            "edited mention, the errors and the examples go by exact spans."
        )
    if not scorecard.settings.get("singletons", True):
        yield "Singletons are dropped from both sides."
    if words := scorecard.sample_words:
        yield f"These are samples of about {words:,} words each, so do not compare them with full scores."
    costs = [entry for card in scorecard.resolvers.values() for entry in card.perturbations.items()]
    enough = {spec for spec, cost in costs if not scorecard.has_too_few_texts(cost)}
    if few := dict.fromkeys(spec for spec, _ in costs if spec not in enough):
        yield (
            f"These changed fewer than {FEWEST_DOCUMENTS} texts, and so cannot tell a loss from chance: "
            f"{', '.join(few)}."
        )
    others = [change for spec, cost in costs for change in (cost.touched, spec in enough and cost) if change]
    if any(map(scorecard.has_too_few_texts, others)):
        yield f"A change marked ±? rests on fewer than {FEWEST_DOCUMENTS} texts, and has no interval."
    if scorecard.corpus == "starter":
        yield "The starter corpus is small and model-labelled: its scores only show that things work."
    if idle := dict.fromkeys(spec for spec, cost in costs if not cost.changed_documents):
        yield f"These changed nothing in this data, and so test nothing: {', '.join(idle)}."
    if scorecard.left_out:
        yield f"Not available, and so left out: {', '.join(scorecard.left_out)}."
    for reason in dict.fromkeys(scorecard.unsuited.values()):
        names = ", ".join(name for name, why in scorecard.unsuited.items() if why == reason)
        yield f"Left out in this language: {names}. {reason}"
    for name, card in scorecard.resolvers.items():
        if card.replies:
            yield f"For {name}, {card.replies}. If the model has changed since, give --fresh."
    yield from failures(scorecard)


def failures(scorecard: Scorecard) -> Iterator[str]:
    for name, card in scorecard.resolvers.items():
        if count := sum(card.failed_documents.values()):
            tests = ", ".join(f"{test} ({number:,})" for test, number in card.failed_documents.items())
            yield f"{name} failed on {count:,} document(s), which count as empty answers: {tests}."
        if card.paired_texts is not None:
            yield f"{name}'s changes rest on the {card.paired_texts:,} texts that it answered when clean."
        yield from (f"{name} failed the test {test}. {why}" for test, why in card.failures.items())
