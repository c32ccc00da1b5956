"""OntoNotes-style name spans, for corpora that type whole mentions instead ("the late Dr. Verwoerd")."""

import re
from collections.abc import Callable, Iterable, Sequence

from ..core.document import Document, Entity, Span, Syntax
from ..text.languages.english import ARTICLES, NOT_NAMES, OFFICES, PARTICLES, PLACE_KINDS, RANKS

ENTITY_TYPE = "entity_type"  # the name of the mention label that holds a corpus's own type
LONGEST_MENTION = 200  # words; the search for a head takes time in proportion
TYPES = {"person": "PERSON", "place": "GPE", "organization": "ORG"}

SUFFIX = re.compile(r"[IVX]{2,}|[JS]r\.?|Esq\.?")


def names_in_tree(document: Document) -> tuple[Entity, ...] | None:
    """The proper nouns that head each person, place and organisation. None without types or trees."""
    syntax = document.syntax
    typed = [label for label in document.mention_labels if label.name == ENTITY_TYPE]
    if not typed or not syntax or any(word.head is None for word in syntax):
        return None
    mentions = [(Span(start, end), kind) for start, end, _, kind in typed if end - start < LONGEST_MENTION]
    names = (
        typed_name(document.words, run, mention, TYPES[kind])
        for mention, kind in mentions
        if kind in TYPES and (run := _proper_run(document.words, syntax, mention, kind))
    )
    return without_overlaps(filter(None, names))


def head_of(syntax: Sequence[Syntax], mention: Span) -> int:
    """The mention's first word, other than punctuation, whose parent lies outside it."""
    inside = range(mention.start, mention.end + 1)
    tops = (at for at in inside if syntax[at].head not in inside and syntax[at].upos != "PUNCT")
    return next(tops, mention.start)


def _proper_run(words: Sequence[str], syntax: Sequence[Syntax], mention: Span, kind: str) -> Span | None:
    inside = range(mention.start, mention.end + 1)
    head = head_of(syntax, mention)
    children = [(at, syntax[at].relation) for at in inside if syntax[at].head == head]
    # In "biologist Nick Bos" the name hangs flat on the common noun.
    flat = (at for at, relation in children if relation == "flat")
    anchor = next((at for at in (head, *flat) if syntax[at].upos == "PROPN"), None)
    if anchor is None or any(relation == "conj" for _, relation in children):
        return None
    if kind == "person" and "Number=Plur" in (syntax[anchor].morphology or ""):
        return None

    def proper(at: int) -> bool:
        if at not in inside:
            return False
        # The adjective of "United States" keeps its capital in the lemma; one that opens a sentence doesn't.
        named = kind != "person" and syntax[at].upos in ("ADJ", "VERB") and (syntax[at].lemma or "").istitle()
        return named or syntax[at].upos == "PROPN"

    return grown(words, anchor, proper)


def grown(words: Sequence[str], anchor: int, belongs: Callable[[int], bool]) -> Span:
    """The run of words around `anchor` that belong to a name, with the particles between them."""
    start = end = anchor
    while belongs(start - 1) or (belongs(start - 2) and words[start - 1] in PARTICLES):
        start -= 1
    while belongs(end + 1) or (belongs(end + 2) and words[end + 1] in PARTICLES):
        end += 1
    return Span(start, end)


def typed_name(words: Sequence[str], run: Span, mention: Span, kind: str) -> Entity | None:
    """The name in a run of proper nouns, if there is one once titles, roles and acronyms are set aside."""
    if kind == "PERSON":
        return _person(words, run, mention)
    name = words[run.start : run.end + 1]
    if kind == "GPE":
        if _is_acronym(name):
            return None
        kind = PLACE_KINDS.get(name[-1].lower()) or PLACE_KINDS.get(name[0].lower(), kind)
    return Entity(*run, kind)


def _person(words: Sequence[str], run: Span, mention: Span) -> Entity | None:
    start, end = run
    while start < end and SUFFIX.fullmatch(words[end]):
        end -= 1
    titles = [at for at in range(start, end) if words[at].lower().rstrip(".") in RANKS]
    start = titles[-1] + 1 if titles else start
    name, last = words[start : end + 1], words[end].lower().rstrip(".")
    if last in OFFICES or _is_acronym(name) or all(word.islower() for word in name):
        return None
    role = words[mention.start].lower() in ARTICLES or last in NOT_NAMES or last in RANKS
    if role and len(name) == 1 and not titles:  # "the Psalmist", "the Boers", "Mom", "Judge"
        return None
    return Entity(start, end, "PERSON")


def without_overlaps(names: Iterable[Entity]) -> tuple[Entity, ...]:
    kept: list[Entity] = []
    for name in sorted(names, key=lambda name: (name.start, -name.end)):
        if not kept or kept[-1].end < name.start:
            kept.append(name)
    return tuple(kept)


def _is_acronym(name: Sequence[str]) -> bool:
    return len(name) == 1 and name[0].isupper() and len(name[0].replace(".", "")) <= 4
