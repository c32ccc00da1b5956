"""From a text with markup and layout to the words that a reader sees, each with its place in the source."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from operator import itemgetter

from ..core.document import RawText
from ..core.errors import DataError
from ..data import limits
from ..text.tokens import RUN, Tokenized, tokenize
from .layout import mend_layout
from .markup import Markup, choose_markup, escaped, strip
from .rewriting import Characters, Replacement, Rewritten


@dataclass(frozen=True)
class Prose:
    """A text without its markup and layout. `locked` and `markups` count characters in the source."""

    text: str
    offsets: Sequence[Characters]  # of each word in `text`
    locked: Sequence[Characters] = ()  # the markup and the code
    markups: Sequence[tuple[int, Markup]] = ((0, "none"),)  # of each section, after its start

    def is_locked(self, start: int, end: int) -> bool:
        following = bisect_right(self.locked, start, key=itemgetter(1))
        return following < len(self.locked) and self.locked[following][0] < end

    def escaped(self, name: str, position: int) -> str:
        """`name` as it must be written at that position of the source."""
        return escaped(name, self.markups[bisect_right(self.markups, position, key=itemgetter(0)) - 1][1])


def is_plain(text: str) -> bool:
    """Whether `text` has neither markup nor layout to take out."""
    return not (strip(text, choose_markup(text, "auto")).replacements or any(mend_layout(text)))


def read_prose(
    source: str, language: str, markup: str = "auto", sections: Sequence[Characters] = ()
) -> tuple[Tokenized, Prose]:
    """Tokenise the prose of a text.

    Args:
        markup: one of MARKUPS.
        sections: the parts that each have markup of their own, such as turns. By default there is one.

    Returns:
        The words with their offsets in `source`, and the prose.
    """
    if next(islice(RUN.finditer(source), limits.DOCUMENT_WORDS, None), None):  # parsing it takes minutes
        raise DataError(f"The text has over {limits.DOCUMENT_WORDS:,} words, the limit. Split it.")
    replacements, locked, markups = list[Replacement](), list[Characters](), list[tuple[int, Markup]]()
    for start, end in sections or [(0, len(source))]:
        markups.append((start, chosen := choose_markup(section := source[start:end], markup)))
        stripper = strip(section, chosen)
        replacements += [Replacement(start + a, start + b, new) for a, b, new, _ in stripper.replacements]
        locked += [(start + a, start + b) for a, b in stripper.locked]
    stripped = Rewritten.of(source, replacements)
    mended = Rewritten.of(stripped.text, mend_layout(stripped.text))
    tokens = tokenize(mended.text, "text", language)
    offsets = tokens.offsets
    if stripped.edits or mended.edits:
        offsets = tuple(stripped.source_span(*mended.source_span(*word)) for word in offsets)
    # Annotation tools need a text that has the very words.
    document = replace(tokens.document, raw_source=RawText(source, offsets))
    if not document.raw_text:
        document = replace(document, raw_source=RawText(mended.text, tokens.offsets))
    return Tokenized(document, offsets), Prose(mended.text, tokens.offsets, locked, markups)
