"""A prediction on the terminal: its text with each mention bracketed, numbered and coloured."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .output import console

if TYPE_CHECKING:
    from advcoref.model.prediction import Prediction

COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red")
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")  # a terminal would obey these


def printable(text: str) -> str:
    return CONTROLS.sub("\ufffd", re.sub(r"\r\n?|\f", "\n", text))


def print_prediction(prediction: "Prediction") -> None:
    """Brackets and numbers carry everything, so that the output reads as well without colour."""
    from rich.segment import Segment, Segments
    from rich.style import Style

    styles = {n: Style(color=COLOURS[(n - 1) % len(COLOURS)]) for n in range(1, len(prediction.clusters) + 1)}
    segments = [Segment(printable(text), styles.get(number)) for text, number in _pieces(prediction)]
    console().print(Segments(segments), soft_wrap=True, end="")


def _pieces(prediction: "Prediction") -> Iterator[tuple[str, int]]:
    """Runs of text, each with the number of its innermost cluster, or 0."""
    numbered = [(m, number) for number, cluster in enumerate(prediction.clusters, 1) for m in cluster]
    # At one place, mentions close before others open, the inner closing first and the outer opening first.
    marks = [(m.start, True, -m.end, n) for m, n in numbered] + [
        (m.end, False, -m.start, n) for m, n in numbered
    ]
    inside, done = [0], 0
    for place, opens, _, number in sorted(marks):
        yield prediction.text[done:place], inside[-1]
        yield "[" if opens else f"]{number}", number
        if opens:
            inside.append(number)
        else:
            inside.pop()
        done = place
    yield prediction.text[done:].rstrip() + "\n\n", 0
    for number, strings in enumerate(prediction.strings, 1):
        yield f"{number:>3}", number
        yield f"  {' | '.join(' '.join(text.split()) for text in strings)}\n", 0
    if not numbered:
        yield "No clusters.\n", 0
