"""Tags, trees and names from spaCy for documents that have none, and the noun phrases of a tree."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.document import Document, Entity, Span, Syntax
from ..text.pipelines import annotate, install_hint, load_pipeline, pipeline_name

if TYPE_CHECKING:
    from spacy.language import Language

log = logging.getLogger(__name__)

_COMPONENTS = {"tok2vec", "tagger", "morphologizer", "attribute_ruler", "parser", "ner"}
_NOMINALS = {"NOUN", "PROPN", "PRON"}
_PARTS_OF_A_NAME = {"compound", "flat", "flat:name", "expl"}
_OUTSIDE_A_PHRASE = {"ADP", "CCONJ", "SCONJ", "PUNCT"}


def tag(documents: Sequence[Document], language: str) -> tuple[list[Document], str]:
    """The documents, tagged unless they have labels or morphology, and where attributes will come from."""
    if any(map(_is_described, documents)):
        return list(documents), "the corpus"
    pipeline = load_pipeline(language)
    if pipeline is None:
        log.warning("With no tagger, mentions have no gender, number or class. %s", install_hint(language))
        return list(documents), "word lists"
    log.info("Tagging with %s.", pipeline_name(pipeline))
    return [_tag(document, pipeline) for document in documents], pipeline_name(pipeline)


def _is_described(document: Document) -> bool:
    labelled = any(label.name == "GENRE" for label in document.mention_labels)
    return labelled or any(word.morphology for word in document.syntax or ())


def _tag(document: Document, pipeline: "Language") -> Document:
    syntax: list[Syntax] = []
    entities: list[Entity] = []
    for sentence in annotate(pipeline, filter(None, document.sentences), _COMPONENTS):
        first = len(syntax)
        entities += (Entity(first + name.start, first + name.end - 1, name.label_) for name in sentence.ents)
        for token in sentence:
            head = -1 if token.head.i == token.i else first + token.head.i
            syntax.append(
                Syntax(upos=token.pos_, morphology=str(token.morph), head=head, relation=token.dep_)
            )
    kept = tuple(entities) if document.entities is None else document.entities
    return replace(document, syntax=tuple(syntax), entities=kept)


def noun_phrases(document: Document) -> list[Span]:
    """Each noun or pronoun with all that depends on it, less a leading preposition and outer punctuation."""
    syntax = document.syntax or ()
    first, last = list(range(len(syntax))), list(range(len(syntax)))
    for word in range(len(syntax)):
        above = syntax[word].head
        while above is not None and above >= 0 and not first[above] <= word <= last[above]:
            first[above], last[above] = min(first[above], word), max(last[above], word)
            above = syntax[above].head
    phrases = set()
    for head, word_syntax in enumerate(syntax):
        if word_syntax.upos in _NOMINALS and word_syntax.relation not in _PARTS_OF_A_NAME:
            inside = range(first[head], last[head] + 1)
            kept = [word for word in inside if syntax[word].upos not in _OUTSIDE_A_PHRASE]
            phrases.add(Span(kept[0], kept[-1]))
    return sorted(phrases)
