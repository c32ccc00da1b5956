"""A model's calibration, and the precision and coverage of its resolved text, as tables."""

from ..core.tables import Block, Table, figure
from ..prediction.choosing import MIN_PROBABILITY
from ..prediction.reliability import BINS, Reliability


def reliability_blocks(reliability: Reliability, data: str) -> list[Block]:
    if not reliability.mentions:
        return [f"The model links no mentions in {data}, so it has no probabilities to check."]
    bins = [
        (f"{lowest:.1f} to {lowest + 1 / BINS:.1f}", mentions, _percent(probability), _percent(right))
        for lowest, mentions, probability, right in reliability.bins
    ]
    raw = (
        f"Without the model's calibration it would be {reliability.raw_calibration_error:.3f}."
        if reliability.calibrated
        else "This model was saved without a calibration, so its probabilities are raw."
    )
    blocks: list[Block] = [
        Table(f"Calibration on {data}", ("Probability", "Mentions", "Mean, %", "Right, %"), bins),
        f"The calibration error is {reliability.calibration_error:.3f}. {raw}\n",
    ]
    if reliability.trade_offs:
        rows = [
            (_threshold(least), replaced, unjudged, *map(_percent, shares))
            for least, replaced, unjudged, *shares in reliability.trade_offs
        ]
        header = ("Min. probability", "Replaced", "Not judged", "Precision, %", "Coverage, %")
        blocks += [
            Table("Resolved text", header, rows),
            f"Coverage is of the {reliability.resolvable_pronouns:,} third-person pronouns that have a "
            "name or a noun phrase to take.",
        ]
    return blocks


def _threshold(least: float) -> str:
    return f"{least:.2f}" + " (default)" * (least == MIN_PROBABILITY)


def _percent(share: float | None) -> object:
    return figure(None if share is None else 100 * share, ".1f")
