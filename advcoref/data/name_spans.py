"""OntoNotes-style name spans, for corpora that type whole mentions instead ("the late Dr. Verwoerd")."""

import re
from collections.abc import Iterable, Sequence

from ..document import Document, Entity, Span, Syntax

ENTITY_TYPE = "entity_type"  # the name of the mention label that holds a corpus's own type
TYPES = {"person": "PERSON", "place": "GPE", "organization": "ORG"}

TITLES = frozenset(
    """
    abbot admiral agent alderman ambassador archbishop archdeacon archduke attorney aunt auntie baron baroness
    bishop brother capt captain cardinal chairman chancellor chief citizen coach col colonel commander
    commissioner commodore comrade comte comtesse congressman congresswoman corporal councillor count countess
    cousin czar dame deacon deputy detective director doctor don doña dr duchess duke earl emperor empress
    esq esquire excellency father frau fräulein gen general gov governor grandfather grandma grandmother grandpa
    herr highness hon honor honorable honour honourable imam inspector judge justice king lady leader
    lieutenant lord lt ma'am madam madame mademoiselle maestro majesty major mam marquis marquess master mayor
    messrs minister miss missis missus mister mistress mlle mme monsieur mother mr mrs ms officer old pastor
    pope premier president prime prince princess prof professor queen rabbi rep representative rev reverend
    saint secretary sen senator señor señora sergeant sgt sheikh sheriff signor signora sir sister speaker
    squire st sultan tsar uncle vice vicomte viscount widow young little poor
    """.split()  # noqa: SIM905
)
NOT_NAMES = frozenset(
    """
    almighty creator dad daddy devil god gods ma mama mamma mom mommy mum pa papa providence satan
    """.split()  # noqa: SIM905
)
SUFFIX = re.compile(r"[IVX]{2,}|[JS]r\.?")
PARTICLES = frozenset(
    ("al", "bin", "da", "de", "del", "della", "der", "di", "du", "ibn", "la", "le", "van", "von", "-")
)


def names_in_tree(document: Document) -> tuple[Entity, ...] | None:
    """The proper nouns that head each person, place and organisation. None without types or trees."""
    syntax = document.syntax
    typed = [label for label in document.mention_labels if label.name == ENTITY_TYPE]
    if not typed or not syntax or any(word.head is None for word in syntax):
        return None
    names = (
        _name_at_head(document.words, syntax, Span(label.start, label.end), TYPES[label.value])
        for label in typed
        if label.value in TYPES
    )
    return without_overlaps(name for name in names if name)


def _name_at_head(words: Sequence[str], syntax: Sequence[Syntax], mention: Span, kind: str) -> Entity | None:
    inside = range(mention.start, mention.end + 1)
    head = next(
        (word for word in inside if syntax[word].head not in inside and syntax[word].upos != "PUNCT"), None
    )
    if head is None:
        return None
    # In "biologist Nick Bos" the name hangs flat on the common noun.
    flat = (word for word in inside if syntax[word].head == head and syntax[word].relation == "flat")
    anchor = next((word for word in (head, *flat) if syntax[word].upos == "PROPN"), None)
    if anchor is None or any(
        syntax[word].head == head and syntax[word].relation == "conj" for word in inside
    ):
        return None

    def belongs(word: int) -> bool:
        if word not in inside:
            return False
        capital_adjective = (
            syntax[word].upos in ("ADJ", "VERB") and syntax[word].lemma != (syntax[word].lemma or "").lower()
        )
        return syntax[word].upos == "PROPN" or (kind != "PERSON" and capital_adjective)

    start = end = anchor
    while belongs(start - 1) or (words[start - 1] == "-" and belongs(start - 2)):
        start -= 1
    while belongs(end + 1) or (end + 1 in inside and words[end + 1] in PARTICLES and belongs(end + 2)):
        end += 1
    if kind != "PERSON":
        return None if kind == "GPE" and _is_acronym(words[start : end + 1]) else Entity(start, end, kind)
    if syntax[anchor].xpos == "NNPS" or "Number=Plur" in (syntax[anchor].morphology or ""):
        return None
    return person_name(words, Span(start, end))


def person_name(words: Sequence[str], span: Span) -> Entity | None:
    """What is left of a run of capitalised words after its titles, if that is somebody's name."""
    start, end = span
    titles = [word for word in range(start, end + 1) if words[word].lower().rstrip(".") in TITLES]
    # "Martin Luther King" and "Mr. Pope" end in surnames; "Prime Minister" does not.
    start = max((word + 1 for word in titles if word < end), default=start)
    while start <= end and SUFFIX.fullmatch(words[end]):
        end -= 1
    name = words[start : end + 1]
    if not name or _is_acronym(name) or not any(word[0].isupper() for word in name if word):
        return None
    if len(name) == 1 and (end in titles or name[0].lower() in NOT_NAMES):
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
