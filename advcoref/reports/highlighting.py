"""A prediction as HTML, for a notebook or a page. It has no script, and markup in the text stays text."""

import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files

from ..core.errors import printable
from ..prediction.entities import EntitySummary
from ..prediction.marking import Piece

STYLE = f"<style>{files(__package__).joinpath('highlighting.css').read_text('utf-8')}</style>"
HUES = 12
BLOCK = 2_000  # characters. A browser lays out only the blocks in view, which keeps a book quick
BLOCK_ENDS = re.compile(r"\n|(?<=[.!?。]) ")


def highlight(pieces: Iterable[Piece], entities: Sequence[EntitySummary], language: str) -> str:
    """The text beside a list of its entities. Choosing one, or a mention of it, marks all its mentions."""
    own = f"c{uuid.uuid4().hex[:6]}"  # so that two on one page do not answer each other's clicks
    numbers = range(len(entities) + 1)
    inputs = "".join(f'<input type="radio" name="{own}" id="{own}-{n}" hidden>' for n in numbers)
    rules = "".join(f"#{own}-{n}:checked~* .{own}-{n}{{--chosen:1}}" for n in numbers[1:])
    rows = (
        f"{_opening(own, n)}<span>{_text(entity.name)}</span>{entity.mentions:,}</label>"
        for n, entity in sorted(enumerate(entities, 1), key=lambda entry: -entry[1].mentions)
    )
    listed = f'<nav><label for="{own}-0">{len(entities):,} entities</label>{"".join(rows)}</nav>'
    text = f'<article lang="{escape(language)}"><p>{"".join(_marked(pieces, own))}</p></article>'
    return f'<div class="advcoref"><style>{rules}</style>{inputs}{text}{listed}</div>'


def _marked(pieces: Iterable[Piece], own: str) -> Iterator[str]:
    inside: list[int] = []
    filled = 0

    for kind, text, entity in pieces:
        if kind == "open":
            inside.append(entity)
            yield _opening(own, entity)
        elif kind == "close":
            # Where mentions cross, the inner one is closed and opened again.
            depth = inside[::-1].index(entity)
            del inside[-1 - depth]
            yield (
                "</label>" * depth
                + f"<sub>{entity}</sub></label>"
                + "".join(_opening(own, n) for n in inside[len(inside) - depth :])
            )
        else:
            filled += len(text)
            # Only a long run with no new line is cut at the end of a sentence.
            end = (
                not inside
                and filled > BLOCK
                and (BLOCK_ENDS.search(text) if filled > 5 * BLOCK else re.search("\n", text))
            )
            if end:
                filled = len(text) - end.end()
                yield f"{_text(text[: end.end()])}</p><p>{_text(text[end.end() :])}"
            else:
                yield _text(text)


def _opening(own: str, entity: int) -> str:
    return f'<label for="{own}-{entity}" class="{own}-{entity} hue{entity % HUES}">'


def _text(text: str) -> str:
    return escape(printable(text))
