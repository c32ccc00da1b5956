"""A prediction as HTML, for a notebook or a page. It has no script, and markup in the text stays text."""

import re
import uuid
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files

from ..core.errors import printable
from ..prediction.marking import Piece
from ..prediction.prediction import Prediction

STYLE = f"<style>{files(__package__).joinpath('highlighting.css').read_text('utf-8')}</style>"
HUES = 12
BLOCK = 2_000  # characters. A browser lays out only the blocks in view, which keeps a book quick
LINE_OR_SENTENCE_END = r"\n|(?<=[.!?。]) "


def highlight(prediction: Prediction) -> str:
    """The text beside a list of its entities. Choosing one, or a mention of it, marks all its mentions."""
    widget = f"c{uuid.uuid4().hex[:6]}"  # so that two on one page do not answer each other's clicks
    entities = prediction.entities()
    numbers = range(len(entities) + 1)
    inputs = "".join(f'<input type="radio" name="{widget}" id="{widget}-{n}" hidden>' for n in numbers)
    rules = "".join(f"#{widget}-{n}:checked~* .{widget}-{n}{{--chosen:1}}" for n in numbers[1:])
    rows = (
        f"{_opening(widget, n)}<span>{_text(entity.name)}</span>{entity.mentions:,}</label>"
        for n, entity in sorted(enumerate(entities, 1), key=lambda entry: -entry[1].mentions)
    )
    listed = f'<nav><label for="{widget}-0">{len(entities):,} entities</label>{"".join(rows)}</nav>'
    marked = "".join(_marked(prediction.pieces(), widget))
    text = f'<article lang="{escape(prediction.language)}"><p>{marked}</p></article>'
    return f'<div class="advcoref"><style>{rules}</style>{inputs}{text}{listed}</div>'


def _marked(pieces: Iterable[Piece], widget: str) -> Iterator[str]:
    inside: list[int] = []
    filled = 0

    for kind, text, entity in pieces:
        if kind == "open":
            inside.append(entity)
            yield _opening(widget, entity)
        elif kind == "close":
            # Where mentions cross, the inner one is closed and opened again.
            depth = inside[::-1].index(entity)
            del inside[-1 - depth]
            yield f"{'</label>' * depth}<sub>{entity}</sub></label>"
            yield from (_opening(widget, inner) for inner in inside[len(inside) - depth :])
        else:
            filled += len(text)
            # Only a long run with no new line is cut at the end of a sentence.
            ends = LINE_OR_SENTENCE_END if filled > 5 * BLOCK else "\n"
            if not inside and filled > BLOCK and (end := re.search(ends, text)):
                filled = len(text) - end.end()
                yield f"{_text(text[: end.end()])}</p><p>{_text(text[end.end() :])}"
            else:
                yield _text(text)


def _opening(widget: str, entity: int) -> str:
    return f'<label for="{widget}-{entity}" class="{widget}-{entity} hue{entity % HUES}">'


def _text(text: str) -> str:
    return escape(printable(text))
