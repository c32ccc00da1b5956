"""A text with its mentions marked: as pieces for a terminal, and as HTML for a notebook or a page."""

import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from typing import Literal, NamedTuple

from ..core.errors import printable
from .names import EntitySummary

STYLE = f"<style>{files(__package__).joinpath('highlighting.css').read_text('utf-8')}</style>"
HUES = 12
BLOCK = 2_000  # characters. A browser lays out only the blocks in view, which keeps a book quick
LINE_OR_SENTENCE_END = r"\n|(?<=[.!?。]) "


class Piece(NamedTuple):
    kind: Literal["text", "open", "close"]
    text: str
    entity: int  # the entity's number, from 1. For text, the innermost entity around it, or 0


def cut_at_mentions(text: str, clusters: Sequence[Sequence[tuple[int, int]]]) -> Iterator[Piece]:
    # At the same offset, mentions close (inner first) before others open (outer first).
    marks = []
    for number, cluster in enumerate(clusters, 1):
        for start, end in cluster:
            marks += [(start, True, -end, number), (end, False, -start, number)]
    inside, done = [0], 0
    for offset, opens, _, number in sorted(marks):
        yield Piece("text", text[done:offset], inside[-1])
        yield Piece("open" if opens else "close", "", number)
        if opens:
            inside.append(number)
        else:  # not always the last, since given mentions may cross
            del inside[-1 - inside[::-1].index(number)]
        done = offset
    yield Piece("text", text[done:], 0)


def highlight(pieces: Iterable[Piece], entities: Sequence[EntitySummary], language: str) -> str:
    """The text beside a list of its entities. Choosing one, or a mention of it, marks all its mentions.

    The HTML needs STYLE and no script, and markup in the text stays text.
    """
    widget = f"c{uuid.uuid4().hex[:6]}"  # so that two on one page do not answer each other's clicks
    numbers = range(len(entities) + 1)
    inputs = "".join(f'<input type="radio" name="{widget}" id="{widget}-{n}" hidden>' for n in numbers)
    rules = "".join(f"#{widget}-{n}:checked~* .{widget}-{n}{{--chosen:1}}" for n in numbers[1:])
    rows = (
        f"{_opening(widget, n)}<span>{_text(entity.name)}</span>{entity.mentions:,}</label>"
        for n, entity in sorted(enumerate(entities, 1), key=lambda entry: -entry[1].mentions)
    )
    listed = f'<nav><label for="{widget}-0">{len(entities):,} entities</label>{"".join(rows)}</nav>'
    marked = "".join(_marked(pieces, widget))
    text = f'<article lang="{escape(language)}"><p>{marked}</p></article>'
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
