"""In an English dialogue, "I" is whoever speaks and "you" is whoever is spoken to."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby

from ..core.document import Document, Span
from ..text.languages.english import (
    BEFORE_LOOKALIKES,
    FIRST_PERSON_SINGULAR,
    PLURAL_YOU,
    SECOND_PERSON_SINGULAR,
)
from .links import Link

OPENING_QUOTES, CLOSING_QUOTES = ("“", "``"), ("”", "''")


def find_quotations(document: Document) -> list[int]:
    """For each word, a number that the words of one quotation share, or 0 outside quotations."""
    words, numbers = document.words, list[int]()
    speakers = document.speakers or [None] * len(words)
    for speaker, run in groupby(range(len(words)), speakers.__getitem__):
        turn, current = list[int](), 0
        for word in run:
            if words[word] in OPENING_QUOTES or (words[word] == '"' and not current):
                current = word + 1
            turn.append(current)
            if words[word] in CLOSING_QUOTES or (words[word] == '"' and current != word + 1):
                current = 0
        is_one_quotation = speaker is not None and turn[0] == turn[-1]  # then it quotes its own speaker
        numbers += [0] * len(turn) if is_one_quotation and turn[0] else turn
    return numbers


def find_participants(document: Document) -> dict[int, str]:
    """The speaker that each "I" means, by word, and each "you" if only two speak. Quotations are left out."""
    if not document.speakers:
        return {}
    present = [speaker for speaker in dict.fromkeys(document.speakers) if speaker is not None]
    meant = {}
    for word, (speaker, quotation) in enumerate(
        zip(document.speakers, find_quotations(document), strict=True)
    ):
        if speaker is None or quotation:
            continue
        form = document.words[word].lower()
        if form in FIRST_PERSON_SINGULAR:
            meant[word] = speaker
        elif form in SECOND_PERSON_SINGULAR and len(present) == 2:
            meant[word] = present[speaker == present[0]]
    return {word: speaker for word, speaker in meant.items() if not _is_lookalike(document.words, word)}


def find_speaker_mentions(document: Document, links: Sequence[Link], *, add: bool) -> dict[Span, str]:
    """The speaker that each mention means, if any. With `add`, also pronouns that the model missed."""
    kept = {link.mention for link in links}
    named = {str(speaker): speaker for speaker in document.speakers or () if speaker is not None}
    meant = {
        link.mention: named[text]
        for link in links
        if link.mention_score > 0 and (text := document.text(link.mention)) in named
    }
    participants = find_participants(document).items()
    return meant | {
        Span(word, word): speaker for word, speaker in participants if add or (word, word) in kept
    }


def join_entities(
    document: Document, links: Sequence[Link], meant: Mapping[Span, str], threshold: float
) -> list[Link]:
    """Change `links` so that each entity in `meant` has one chain, which it shares with no other."""
    by_mention = {link.mention: link for link in links}
    joined = []
    roots: dict[Span, Span] = {}  # the first mention of each mention's chain
    owners: dict[Span, str] = {}  # the entity that a chain is of, by its first mention
    latest: dict[str, Span] = {}
    for span in sorted(by_mention.keys() | meant.keys()):
        unlinked = Link(
            span, by_mention[span].mention_score if span in by_mention else 0.0, None, -math.inf, 0.0
        )
        link, entity = by_mention.get(span, unlinked), meant.get(span)
        if entity is not None and (last := latest.get(entity)):
            link = Link(span, link.mention_score, last, math.inf, 1.0, ((last, 1.0),))
        elif link.antecedent and (owner := owners.get(roots[link.antecedent])) is not None:
            is_you = document.text(span).lower() in SECOND_PERSON_SINGULAR
            if entity is not None or (
                is_you and document.speakers and owner == document.speakers[span.start]
            ):
                link = unlinked
        roots[span] = roots[link.antecedent] if link.antecedent and link.score > threshold else span
        if entity is not None:
            owners[roots[span]], latest[entity] = entity, span
        joined.append(link)
    return joined


def _is_lookalike(words: Sequence[str], word: int) -> bool:
    """As in "the mine", "World War I" and "you guys", which mean no one speaker."""
    before, phrase = words[word - 1].lower() if word else "", " ".join(words[word : word + 2]).lower()
    return before in BEFORE_LOOKALIKES.get(words[word].lower(), ()) or phrase in PLURAL_YOU
