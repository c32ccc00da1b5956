"""What is known of one mention: from the corpus's labels, else its morphology, else lists of words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..core.document import Document, Span, Syntax
from ..data.name_spans import ENTITY_TYPE
from ..text import categories
from ..text.languages import find_language
from ..text.languages.lists import kind_of

UNKNOWN = "unknown"
# The entity types of ANCOR, OntoNotes, LitBank and GUM.
_CLASS_LABELS = {
    "none": "NO",
    "person": "PERS PERSON PER",
    "organisation": "ORG ORGANIZATION",
    "place": "LOC GPE FAC PLACE",
    "time": "TIME DATE",
    "amount": "AMOUNT CARDINAL MONEY PERCENT QUANTITY",
    "event": "EVENT",
    "object": "PROD PRODUCT VEH OBJECT",
    "abstract": "ABSTRACT",
}
# Each attribute's values. Features store a value's position, so `unknown` is always 0.
VALUES = {
    "category": (UNKNOWN, "noun", "name", "speaker", "hearer", "personal", "relative", "other pronoun"),
    "definiteness": (UNKNOWN, "definite", "demonstrative", "indefinite"),
    "gender": (UNKNOWN, "masculine", "feminine", "neuter"),
    "number": (UNKNOWN, "singular", "plural"),
    "class": (UNKNOWN, *_CLASS_LABELS, "other"),
    "new": (UNKNOWN, "no", "yes"),
}

# ANCOR's labels, and Universal Dependencies' features.
_DEFINITENESS = {"DEF_SPLE": "definite", "DEF_DEM": "demonstrative", "INDEF": "indefinite"}
_GENDERS = {"M": "masculine", "F": "feminine", "Masc": "masculine", "Fem": "feminine", "Neut": "neuter"}
_NUMBERS = {"SG": "singular", "PL": "plural", "Sing": "singular", "Plur": "plural"}
_NEW = {"YES": "yes", "NO": "no"}
_CLASSES = {label: name for name, labels in _CLASS_LABELS.items() for label in labels.split()}


def find_attributes(
    document: Document, spans: Sequence[Span], heads: Sequence[int], language: str
) -> Iterator[dict[str, str]]:
    """For each span, a value for every key of `VALUES`."""
    labels: defaultdict[tuple[int, int], dict[str, str]] = defaultdict(dict)
    for start, end, name, value in document.mention_labels:
        labels[start, end][name] = value
    names = {word: kind for start, end, kind in document.entities or () for word in range(start, end + 1)}
    unnamed = None if document.entities is None else "NO"
    for span, head in zip(spans, heads, strict=True):
        gold, syntax = labels[span], document.syntax[head] if document.syntax else Syntax()
        morphology = dict(item.partition("=")[::2] for item in (syntax.morphology or "").split("|"))
        alone = span.start == span.end
        category = categories.category(document.words[head], alone, gold.get("type"), syntax.upos, language)
        kind = gold.get("EN") or gold.get(ENTITY_TYPE) or names.get(head, unnamed)
        yield {
            "category": category,
            "definiteness": _DEFINITENESS.get(gold.get("DEF", ""))
            or _definiteness(document.words[span.start], category, language),
            "gender": _GENDERS.get(gold.get("GENRE") or morphology.get("Gender", ""), UNKNOWN),
            "number": _NUMBERS.get(gold.get("NB") or morphology.get("Number", ""), UNKNOWN),
            "class": _CLASSES.get(kind.upper(), "other") if kind else UNKNOWN,
            "new": _NEW.get(gold.get("NEW", ""), UNKNOWN),
        }


def _definiteness(first_word: str, category: str, language: str) -> str:
    by_default = UNKNOWN if category in ("noun", "other pronoun") else "definite"
    return kind_of(categories.fold(first_word), find_language(language).determiners) or by_default
