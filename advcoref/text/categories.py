"""Whether a mention is a pronoun, a name or a common noun: from labels or tags, else from lists of words."""

from collections.abc import Iterable

from ..core.document import Document, Span
from .heads import Tree
from .languages import find_language
from .languages.lists import kind_of

KINDS = ("pronoun", "name", "noun")


def find_kinds(document: Document, spans: Iterable[Span], language: str) -> dict[Span, str]:
    """One of KINDS for each span."""
    tree = Tree.of(document, language)
    types = {Span(start, end): value for start, end, name, value in document.mention_labels if name == "type"}
    kinds = {}
    for span in spans:
        head = tree.root(span)
        upos = document.syntax[head].upos if document.syntax else None
        kind = category(document.words[head], span.start == span.end, types.get(span), upos, language)
        kinds[span] = kind if kind in KINDS else "pronoun"
    return kinds


def category(head: str, alone: bool, label: str | None, upos: str | None, language: str) -> str:
    """`name`, `noun`, or a kind of pronoun. `label` is ANCOR's type of mention."""
    listed = kind_of(fold(head), find_language(language).pronoun_kinds) if alone else None
    if label is not None:
        pronoun = label == "PR"
    else:
        pronoun = upos == "PRON" or (listed is not None and upos not in ("NOUN", "PROPN"))
    if pronoun:
        return listed or "other pronoun"
    return "name" if (upos == "PROPN" if upos else head[:1].isupper()) else "noun"


def fold(word: str) -> str:
    return word.casefold().replace("’", "'")
