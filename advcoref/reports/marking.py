"""Words as HTML, with their mentions marked. The page of errors and the passages of other pages share it."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from html import escape
from typing import NamedTuple

from ..core.document import Span
from ..core.errors import printable
from ..text.languages.english import CLITICS

NO_SPACE_BEFORE, NO_SPACE_AFTER = frozenset((*",.;:!?)]”", *CLITICS)), frozenset("([“")


class Mark(NamedTuple):
    span: Span
    attributes: str  # of its <mark>, as HTML
    number: int | None = None  # of its chain, shown after it


def marked_rows(
    words: Sequence[str], marks: Iterable[Mark], changed: Container[int] = (), starts: Sequence[int] = (0,)
) -> list[str]:
    """The HTML of each row of a text. Every word is escaped.

    Args:
        marks: one that crosses another, or the end of a row, is written in pieces.
        changed: the positions of the words to show in bold.
        starts: the first word of each row, in order.
    """
    opening = defaultdict(list)
    for mark in sorted(marks, key=lambda mark: -mark.span.end):
        opening[mark.span.start].append(mark)
    rows, waiting = [], list[Mark]()  # the marks to open again before the next word
    for start, stop in zip(starts, [*starts[1:], len(words)], strict=True):
        html, inside = [], list[Mark]()
        for at in range(start, stop):
            new, word = [*waiting, *opening[at]], escape(printable(words[at]), quote=False)
            if at > start and not (words[at].lower() in NO_SPACE_BEFORE or words[at - 1] in NO_SPACE_AFTER):
                html.append(" ")
            html += (f"<mark {mark.attributes}>" for mark in new)
            html.append(f"<b>{word}</b>" if at in changed else word)
            inside, waiting = inside + new, []
            while any(mark.span.end == at for mark in inside):
                if (mark := inside.pop()).span.end > at:
                    waiting.insert(0, mark)
                elif mark.number is not None:
                    html.append(f"<sub>{mark.number}</sub>")
                html.append("</mark>")
        rows.append("".join(html) + "</mark>" * len(inside))
        waiting = inside + waiting
    return rows


def marked_phrases(phrases: Iterable[tuple[str, Sequence[tuple[str, bool]]]]) -> str:
    """A passage as it is stored: phrases, each with a role or none, of words that may have changed."""
    words, marks = list[tuple[str, bool]](), []
    for role, phrase in phrases:
        if role:
            marks.append(Mark(Span(len(words), len(words) + len(phrase) - 1), f'class="{escape(role)}"'))
        words += phrase
    changed = {at for at, (_, is_changed) in enumerate(words) if is_changed}
    return marked_rows([word for word, _ in words], marks, changed)[0]
