"""A scorecard's tests of one perturbation at several rates, read as a curve."""

from .results import Curve, Point, Scorecard

RATES = (0.05, 0.1, 0.2, 0.5, 1.0)


def rate_curves(scorecard: Scorecard, resolver: str) -> list[Curve]:
    """A curve for each perturbation whose rate was varied. Each starts from the clean text, at rate 0."""
    card, (figure, label) = scorecard.resolvers[resolver], scorecard.figure
    if not card.clean_score:
        return []
    fields = {figure, "change", "interval", "changed_words", "changed_documents"}
    unchanged = dict.fromkeys(fields, 0.0) | {figure: card.clean_score.value, "interval": (0.0, 0.0)}
    costs = {spec: cost.model_dump(include=fields) for spec, cost in card.perturbations.items()}
    return [
        Curve(
            format_version=Curve.FORMAT_VERSION,
            kind=Curve.KIND,
            **scorecard.model_dump(include={"corpus", "split", "data_hash", "seed"}),
            adversary=perturbation,
            site="text",
            figure=(figure, label),
            curve=[
                Point.from_json({"rate": 0.0, **unchanged}),
                *(Point(rate=rate, **costs[spec]) for spec, rate in rates.items() if spec in costs),
            ],
            noise=[],
        )
        for perturbation, rates in scorecard.rates.items()
    ]
