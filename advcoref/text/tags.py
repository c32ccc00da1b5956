"""English parts of speech, as Penn Treebank tags: by spaCy's tagger if it is installed, else by rule."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from ..core.document import Document, Span
from .languages import english
from .pipelines import annotate, load_pipeline
from .spans import covered, sentences_holding

NOUN_PHRASE = re.compile(r"(JJ\w? )*(NN\w* )+")  # in tags
_PENN_TAGS = frozenset(("NNP", "NNS", "PRP", "PRP$", "VBD", "VBZ"))  # that no other common scheme shares


def penn_tags(document: Document, spans: Iterable[Span]) -> dict[int, str]:
    """As `find_tags`, but from the document's file if that has Penn Treebank tags."""
    in_file = [syntax.xpos or "" for syntax in document.syntax or ()]
    if _PENN_TAGS.isdisjoint(in_file) or "" in in_file:
        return find_tags(document, spans)
    return {at: in_file[at] for at in covered(sentences_holding(document, spans))}


def find_tags(document: Document, spans: Iterable[Span]) -> dict[int, str]:
    """The tag of each word in the sentences that hold `spans`, by the word's index."""
    bounds = sentences_holding(document, spans)
    sentences = [document.words[start : end + 1] for start, end in bounds]
    tagged: Iterable[Sequence[str]] = map(guess_tags, sentences)
    if sentences and (pipeline := load_pipeline("en")):
        tagged = map(_checked_tags, annotate(pipeline, sentences, {"tok2vec", "tagger"}))
    return {
        start + n: tag for (start, _), tags in zip(bounds, tagged, strict=True) for n, tag in enumerate(tags)
    }


def _checked_tags(doc: Any) -> list[str]:
    """spaCy's tags, with those of "her" corrected by the words around it."""
    tags, forms = [token.tag_ for token in doc], ["", "", *(token.lower_ for token in doc), "", ""]
    for n in (n for n, token in enumerate(doc) if token.lower_ == "her"):
        earlier, before, _, after, later = forms[n : n + 5]
        phrase = NOUN_PHRASE.match(" ".join([*tags[n + 1 : n + 9], ""]))
        if _is_plainly_object(earlier, before, after, later):
            tags[n] = "PRP"
        elif phrase and before in english.GIVING:  # "gave her hope", but "gave her son a pen"
            has_receiver = forms[n + 3 + phrase[0].count(" ")] in english.AFTER_GIFT
            tags[n] = "PRP$" if has_receiver or after in english.AFTER_POSSESSIVE else "PRP"
        elif phrase and before not in english.BEFORE_TWO_OBJECTS:
            tags[n] = "PRP$"
    return tags


def _is_plainly_object(earlier: str, before: str, after: str, later: str) -> bool:
    """Whether the two words on each side of "her" show that it is no possessive."""
    is_time = after in english.TIME_MODIFIERS and later in english.TIMES
    return (
        after in english.DETERMINERS
        or (earlier == "him" and before in ("or", "/"))
        or (before in english.BEFORE_BARE_VERB and after in english.BARE_VERBS)
        or (before in english.BEFORE_HOME and after == "home")
        or (is_time and before not in ("", *english.AFTER_OBJECT))
    )


def guess_tags(sentence: Sequence[str]) -> list[str]:
    """Only the distinctions that the resolved text needs. IN stands for any function word."""
    forms = ["", "", *(word.lower() for word in sentence), "", ""]
    first = first_word(sentence)
    tags = [_guess(word, n == first, *forms[n : n + 5]) for n, word in enumerate(sentence)]
    if tags[first : first + 2] == ["NNS", "NNP"]:  # "James Lee"
        tags[first] = "NNP"
    return tags


def first_word(sentence: Sequence[str]) -> int:
    """The index of the first word past any quotes and brackets, which has a capital anyway."""
    return next((n for n, word in enumerate(sentence) if word[:1].isalnum()), 0)


def _guess(word: str, is_first: bool, earlier: str, before: str, form: str, after: str, later: str) -> str:
    if form == "her":
        ends_phrase = not after[:1].isalnum() or after in english.AFTER_OBJECT
        return "PRP" if ends_phrase or _is_plainly_object(earlier, before, after, later) else "PRP$"
    if not form[:1].isalnum():
        return "."
    if word[0].isupper() and not is_first:
        return "NNP"
    if form in english.AFTER_OBJECT:
        return "DT" if form in english.DETERMINERS else "IN"
    if word[0].isupper():  # a plural shows in its verb: "Dogs bark" and "Dogs are", but "James barks"
        is_plural_verb = after in ("are", "were", "have", "do") or (
            after.isalpha() and not (after.endswith("s") or _is_verb(after) or after in english.AFTER_OBJECT)
        )
        return "NNS" if form.endswith("s") and is_plural_verb else "NNP"
    return "VB" if _is_verb(form) or before in english.SUBJECTS else "NN"


def _is_verb(form: str) -> bool:
    is_regular = form.endswith("ed") and len(form) > 4
    return is_regular or form in english.AUXILIARIES or form in english.IRREGULAR_PAST
