"""Raw text to a Document, keeping each word's offsets in the text. No model has to be downloaded."""

import re
import sys
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING

from ..core.document import Document, Span
from ..core.errors import AdvcorefError
from .spans import words_in

if TYPE_CHECKING:
    from spacy.language import Language

# spaCy's affix rules take quadratic time on an unbroken run of characters, so a longer one is cut.
LONGEST_RUN = 200
RUN = re.compile(rf"[^\s\ufeff\u200b\ud800-\udfff]{{1,{LONGEST_RUN}}}")
PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\r\s*\r|[\f\u2029]")
FOOTNOTE = re.compile(r"(?<=\S)\[[^\[\]\n]{1,25}\]|(?<=[.,;:!?”\")])[⁰¹²³⁴-⁹]+")  # as in `Kovac.[2]`
OPENERS = frozenset("\"'“‘«([{¿¡")


@dataclass(frozen=True)
class Tokenized:
    document: Document
    offsets: tuple[tuple[int, int], ...]  # `text[start:end]` is the word

    def span_at(self, start_char: int, end_char: int) -> Span:
        """The words that `text[start_char:end_char]` touches."""
        words = words_in(self.offsets, start_char, end_char)
        if not words or start_char >= end_char:
            raise AdvcorefError(f"{self.document.doc_key} has no word at characters {start_char}-{end_char}.")
        return Span(words[0], words[-1])


def tokenize(text: str, doc_key: str = "text", language: str = "en") -> Tokenized:
    """Whitespace is never a word. A sentence ends at closing punctuation or a blank line."""
    notes = [match.span() for match in FOOTNOTE.finditer(text)]
    in_notes = {position for start, end in notes for position in range(start, end)}
    stretches = pairwise([0, *chain.from_iterable(notes), len(text)])
    runs = [match.span() for stretch in stretches for match in RUN.finditer(text, *stretch)]
    # The tokeniser sees the runs with one space between them; `shifts` leads back to the text.
    joined, shifts = " ".join(text[start:end] for start, end in runs), iter(runs)
    offsets: list[tuple[int, int]] = []
    starts: set[int] = set()
    position, run_end, is_due = 0, 0, False
    for token in _pipeline(language)(joined):
        if position == run_end:
            previous_end, (position, run_end) = run_end, next(shifts)
            if PARAGRAPH_BREAK.search(text, previous_end, position):
                starts.add(len(offsets))
        is_due = is_due or bool(token.is_sent_start)
        if is_due and position not in in_notes:  # a footnote's mark stays with the sentence before it
            starts.add(_with_openers(text, offsets, position))
            is_due = False
        offsets.append((position, position + len(token)))
        position += len(token)
    words = tuple(text[start:end] for start, end in offsets)
    sentences = tuple(words[start:stop] for start, stop in pairwise(sorted({0, *starts, len(words)})))
    return Tokenized(Document(doc_key, sentences), tuple(offsets))


def checked_language(code: str) -> str:
    _pipeline(code)
    return code


def forget_words() -> None:
    """Drop the tokenisers, which keep every word that they have seen."""
    _pipeline.cache_clear()


def _with_openers(text: str, offsets: list[tuple[int, int]], position: int) -> int:
    """The index of the word at `position`, or of the quotes and brackets that are attached before it."""
    index = len(offsets)
    while index and offsets[index - 1][1] == position and text[slice(*offsets[index - 1])] in OPENERS:
        index -= 1
        position = offsets[index][0]
    return index


@cache
def _pipeline(language: str) -> "Language":
    import spacy

    if not re.fullmatch("[a-z]{2,3}", language):
        raise AdvcorefError(f"Give a language as its ISO code, such as es, and not {language!r}.")
    try:
        pipeline = spacy.blank(language)
    except ImportError as error:
        raise AdvcorefError(f"spaCy cannot tokenise the language {language!r}: {error}") from error
    pipeline.add_pipe("sentencizer")
    pipeline.max_length = sys.maxsize  # the limit guards a parser's memory, and there is no parser here
    return pipeline
