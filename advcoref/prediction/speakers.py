"""In an English dialogue, "I" is whoever speaks and "you" is whoever is spoken to."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby

from ..core.document import Document, Span
from ..text.languages import english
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
    meant, quotations = {}, find_quotations(document)
    for word, speaker in enumerate(document.speakers):
        if speaker is None or quotations[word]:
            continue
        form = document.words[word].lower()
        if form in english.FIRST_PERSON_SINGULAR:
            meant[word] = speaker
        elif form in english.SECOND_PERSON_SINGULAR and len(present) == 2:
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
    pronouns = {Span(word, word): speaker for word, speaker in find_participants(document).items()}
    return meant | {span: speaker for span, speaker in pronouns.items() if add or span in kept}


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
        link = by_mention.get(span) or Link(span, 0.0, None, -math.inf, 0.0)
        entity = meant.get(span)
        if entity is not None and (last := latest.get(entity)):
            link = Link(span, link.mention_score, last, math.inf, 1.0, ((last, 1.0),))
        elif link.antecedent and (owner := owners.get(roots[link.antecedent])) is not None:
            is_you = document.text(span).lower() in english.SECOND_PERSON_SINGULAR
            is_to_oneself = is_you and document.speakers and owner == document.speakers[span.start]
            if entity is not None or is_to_oneself:
                link = Link(span, link.mention_score, None, -math.inf, 0.0)
        roots[span] = roots[link.antecedent] if link.antecedent and link.score > threshold else span
        if entity is not None:
            owners[roots[span]], latest[entity] = entity, span
        joined.append(link)
    return joined


def _is_lookalike(words: Sequence[str], word: int) -> bool:
    """As in "the mine", "World War I" and "you guys", which mean no one speaker."""
    before, phrase = words[word - 1].lower() if word else "", " ".join(words[word : word + 2]).lower()
    return before in english.BEFORE_LOOKALIKES.get(words[word].lower(), ()) or phrase in english.PLURAL_YOU
