"""Universal Dependencies trees from a spaCy pipeline, for a resolver that needs syntax."""

from dataclasses import replace
from typing import Any

from ..core.document import Document, Syntax
from ..core.errors import AdvcorefError
from ..text.pipelines import to_doc
from .spacy_pipeline import load_pipeline

# spaCy's English pipelines use the ClearNLP scheme. Its labels that UD names differently:
UD_LABELS = {
    "ROOT": "root",
    "acomp": "xcomp",
    "agent": "obl",
    "attr": "nsubj",  # only after "there is"; any other attr takes its copula's place
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dative": "iobj",
    "dobj": "obj",
    "intj": "discourse",
    "meta": "dep",
    "neg": "advmod",
    "nmod": "compound",
    "npadvmod": "obl:npmod",
    "nsubjpass": "nsubj:pass",
    "oprd": "xcomp",
    "pcomp": "advcl",
    "pobj": "nmod",
    "poss": "nmod:poss",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prep": "obl",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "relcl": "acl:relcl",
}
NOMINALS = ("NOUN", "PROPN", "PRON", "NUM", "DET", "SYM")


class Parser:
    def __init__(self, name: str):
        self.pipeline = load_pipeline(name, exclude=["ner"])
        if "parser" not in self.pipeline.pipe_names:
            raise AdvcorefError(f"The pipeline {name} has no parser. Give one such as parser=en_core_web_sm.")
        self.is_clearnlp = "pobj" in self.pipeline.pipe_labels["parser"]

    def parse(self, document: Document) -> Document:
        """The document with predicted syntax, in its given words and sentences."""
        doc = self.pipeline(to_doc(self.pipeline, document.sentences))
        heads = [-1 if token.head == token else token.head.i for token in doc]
        labels = [token.dep_.replace("ROOT", "root") for token in doc]
        if self.is_clearnlp:
            heads, labels = to_ud(doc)
        syntax = (
            Syntax(token.lemma_, token.pos_, token.tag_, str(token.morph), head, label)
            for token, head, label in zip(doc, heads, labels, strict=True)
        )
        return replace(document, syntax=tuple(syntax))


def to_ud(doc: Any) -> tuple[list[int], list[str]]:
    """Each word's head and label in UD, where content words govern prepositions and copulas."""
    heads = [-1 if token.head == token else token.head.i for token in doc]
    labels = [UD_LABELS.get(token.dep_, token.dep_) for token in doc]
    children = [{child.i for child in token.children} for token in doc]

    def attach(word: int, head: int, label: str) -> None:
        if heads[word] >= 0:
            children[heads[word]].discard(word)
        if head >= 0:
            children[head].add(word)
        heads[word], labels[word] = head, label

    def promote(word: int, label: str, old_head_label: str) -> None:
        """Put a word in its head's place, over that head and its other dependents."""
        old_head = heads[word]
        attach(word, heads[old_head], label)
        for sibling in sorted(children[old_head]):
            attach(sibling, word, labels[sibling])
        attach(old_head, word, old_head_label)

    for token in list(doc)[::-1]:  # so that in "out of town", "town" rises over "of" and then over "out"
        objects = (doc[child] for child in sorted(children[token.i]) if doc[child].dep_ in ("pobj", "pcomp"))
        if (token.dep_ == "prep" or token.pos_ == "ADP") and (complement := next(objects, None)):
            label, is_noun = labels[token.i], complement.dep_ == "pobj"
            if label in ("obl", "iobj"):
                for_noun, for_clause = ("nmod", "acl") if token.head.pos_ in NOMINALS else ("obl", "advcl")
                label = for_noun if is_noun else for_clause
            promote(complement.i, label, "case" if is_noun else "mark")
    for token in doc:
        roles = {child.dep_: child.i for child in token.children}
        predicate = roles.get("attr", roles.get("acomp", -1))
        if token.lemma_ == "be" and "expl" not in roles and predicate in children[token.i]:
            promote(predicate, labels[token.i], "cop")
    for word, token in enumerate(doc):
        if labels[word] == "cc":  # it belongs to the conjunct after it
            later = [other for other in children[heads[word]] if labels[other] == "conj" and other > word]
            attach(word, min(later, default=heads[word]), "cc")
        elif labels[word] == "conj" and labels[heads[word]] == "conj":  # all belong to the first conjunct
            attach(word, heads[heads[word]], "conj")
        elif labels[word] == "aux" and token.tag_ == "TO":
            labels[word] = "mark"
    return heads, labels


def to_conllu(document: Document) -> str:
    """Its words, speakers and trees, with nothing in a cell that could be read as a separator."""
    assert document.syntax is not None
    lines = []
    for first, last in (span for span in document.sentence_spans if span.start <= span.end):
        if speaker := document.speakers and document.speakers[first]:
            lines.append(f"# speaker = {_cell(speaker).replace('=', '_')}")
        for at in range(first, last + 1):
            lemma, upos, xpos, morphology, head, relation = document.syntax[at]
            parent = head - first + 1 if head is not None and first <= head <= last else 0
            cells = [at - first + 1, document.words[at], lemma, upos, xpos, morphology, parent, relation]
            lines.append("\t".join([*map(_cell, cells), "_", "_"]))
        lines.append("")
    return "\n".join(lines) + "\n"


def _cell(value: object) -> str:
    return "_" if value is None else "_".join(str(value).split()) or "_"
