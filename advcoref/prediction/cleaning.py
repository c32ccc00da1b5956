"""Lets a network read through the markup and broken words of a document that is already split into words.

A parser needs the text, which such a document has lost. So this knows only the commonest markup, in whichever
way a tokeniser has cut it up. It changes nothing in a clean corpus.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from ..core.document import Document, Span
from ..core.edits import Edit, apply_edits
from .layout import CONJUNCTIONS, LIGATURE, Spelling, without_ligatures
from .links import Link
from .stripper import TAGS

Spans = Collection[tuple[int, int]] | None
Linker = Callable[[Sequence[Document], Sequence[Spans]], list[list[Link]]]

# These match the words with a space between them. All of a match but its group is markup.
TAG = re.compile(
    rf"< ?/? ?(?:{'|'.join(sorted(TAGS))})(?: [\w-]+ ?=[^<>]{{0,500}})? ?/? ?>()|\xad()", re.IGNORECASE
)
LINK = re.compile(r"\[([^\[\]]{1,200})\] ?\( ?(?:https?:|[/#]\w)[^()]{0,500}\)")
STRONG = re.compile(r"\* ?\* ?(\w[^*]{0,200})\* ?\*")
BROKEN = re.compile(r"[^\W\d_]{2,}-")
SHORTEST_BROKEN = 6  # letters. A shorter word is met by chance, as in "th- at"
LEAST_ATTESTED = 0.1  # of the words that seem broken, the share that the document must also have whole


class Cleaned(NamedTuple):
    document: Document
    sources: Sequence[Span] | None = None  # the words that each word was made from. None if nothing changed

    def moved(self, start: int, end: int) -> Span:
        """The clean words of a span of the original. If it is all markup, they end before they start."""
        assert self.sources is not None
        first = bisect_left(self.sources, start, key=lambda source: source.end)
        return Span(first, bisect_right(self.sources, end, key=lambda source: source.start) - 1)


def link_cleaned(
    link: Linker, documents: Sequence[Document], mentions: Sequence[Spans] | None
) -> list[list[Link]]:
    """Run `link` on the cleaned documents, and return its links by the words of the originals."""
    if mentions is not None and len(mentions) != len(documents):
        return link(documents, mentions)  # which names the mistake
    cleaned, moved = list[Cleaned](), list[dict[Span, Span] | None]()
    for document, spans in zip(documents, mentions or [None] * len(documents), strict=True):
        clean, originals = clean_document(document), {Span(*span): Span(*span) for span in spans or ()}
        if clean.sources is not None:
            by_clean = {clean.moved(*span): span for span in originals if span.start >= 0}
            fit = all(new.start <= new.end and old.end < len(document.words) for new, old in by_clean.items())
            if fit and len(by_clean) == len(originals):
                originals = by_clean
            else:  # every mention that was asked for must come back
                clean = Cleaned(document)
        cleaned.append(clean)
        moved.append(None if spans is None else originals)
    links = link([clean.document for clean in cleaned], moved)
    return list(map(_restored, links, cleaned, moved))


def _restored(links: list[Link], clean: Cleaned, originals: dict[Span, Span] | None) -> list[Link]:
    if (sources := clean.sources) is None:
        return links

    def restore(span: Span) -> Span:
        return originals[span] if originals else Span(sources[span.start].start, sources[span.end].end)

    return [
        link._replace(
            mention=restore(link.mention),
            antecedent=link.antecedent and restore(link.antecedent),
            candidates=tuple((restore(span), share) for span, share in link.candidates),
        )
        for link in links
    ]


def clean_document(document: Document) -> Cleaned:
    """The document that a network should read. One that still has its raw text was cleaned as text."""
    if document.raw_source:
        return Cleaned(document)
    words = _without_markup(document.words)
    broken = set(_broken_words(words))
    if words == document.words and not broken:
        return Cleaned(document)
    spelling, edits, sources, end = Spelling(" ".join(words)), list[Edit](), list[Span](), -1
    for start, word in enumerate(words):
        if start > end:
            end = start + (start in broken)
            if end > start:
                word = word[:-1] + spelling.joint(word[:-1], words[end]).strip() + words[end]
            sources += [Span(start, end)] * bool(word)
            if word != document.words[start]:
                edits.append(Edit.replace(start, *filter(None, [word])))
        else:
            edits.append(Edit.replace(start))
    bare = Document(document.doc_key, document.sentences, (), document.genre, document.speakers)
    return Cleaned(apply_edits(bare, edits), sources) if sources else Cleaned(document)


def _without_markup(words: tuple[str, ...]) -> tuple[str, ...]:
    """Each word without its markup and ligatures. A word that was all markup is empty."""
    text, dropped = " ".join(words), set[int]()
    for pattern in (TAG, LINK, STRONG):
        for match in pattern.finditer(text):
            dropped |= set(range(*match.span())) - set(range(*match.span(match.lastindex or 0)))
    if not (dropped or re.search(LIGATURE, text)):
        return words
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    return tuple(
        without_ligatures("".join(sign for at, sign in enumerate(word, start) if at not in dropped))
        for word, start in zip(words, starts, strict=False)
    )


def _broken_words(words: Sequence[str]) -> Iterator[int]:
    """The first halves. Transcripts write an abandoned word alike, so the document must show some whole."""
    halves = [
        at
        for at, word in enumerate(words[:-1])
        if word.endswith("-") and BROKEN.fullmatch(word) and words[at + 1].isalpha()
        if words[at + 1] not in CONJUNCTIONS
    ]
    vocabulary = {word.lower() for word in words} if halves else set()
    wholes = [(words[at][:-1] + words[at + 1]).lower() for at in halves]
    attested = sum(len(whole) >= SHORTEST_BROKEN and whole in vocabulary for whole in wholes)
    return iter(halves if attested >= LEAST_ATTESTED * len(halves) else ())
