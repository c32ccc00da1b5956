"""Everything that is wrong or doubtful in some data, and how much of it there is."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..core.document import Document
from .corpus import Corpus, GapCorpus
from .faults import Faults
from .formats.brackets import crossing
from .formats.gap import GapExample
from .validation import describe

SHORTEST_PASSAGE = 8  # words. Shorter sentences recur by chance.

Survey = tuple[dict[str, int], dict[str, set[str]]]  # a split's sizes, and each item's passages by its key


@dataclass(frozen=True)
class Report:
    sizes: dict[str, dict[str, int]]  # for each split
    faults: Faults

    def to_json(self) -> dict[str, Any]:
        def entry(message: str, path: object, line: int | None) -> dict[str, Any]:
            return {"file": path and str(path), "line": line, "message": message}

        return {
            "splits": self.sizes,
            "errors": [entry(error.message, error.path, error.line) for error in self.faults.errors],
            "notices": [entry(notice.text, notice.path, notice.line) for notice in self.faults.notices],
        }


def check(corpora: Sequence[Corpus]) -> Report:
    """Read every split to its end, and compare each with the others, whichever corpus they are of."""
    faults, sizes = Faults(), {}
    passages: dict[str, dict[str, set[str]]] = {}
    for corpus in corpora:
        for part, files in corpus.parts.items():
            name = corpus.name if part == "all" else f"{corpus.name} {part}"
            name = f"{corpus.source} {part}" if name in sizes else name
            items = corpus.read(files, faults)
            faults.path = files[0] if len(files) == 1 else name
            sizes[name], passages[name] = (
                _survey_examples(items) if isinstance(corpus, GapCorpus) else _survey_documents(items, faults)
            )
    _note_overlap(passages, faults)
    return Report(sizes, faults)


def _survey_documents(documents: Sequence[Document], faults: Faults) -> Survey:
    _note_oddities(documents, faults)
    chains = [len(chain) for document in documents for chain in document.clusters]
    sizes = {
        "documents": len(documents),
        "words": sum(len(document.words) for document in documents),
        "mentions": sum(chains),
        "chains": len(chains),
        "singletons": chains.count(1),
        "names": sum(len(document.entities or ()) for document in documents),
    }
    return sizes, {document.doc_key: _passages(document) for document in documents}


def _survey_examples(examples: Sequence[GapExample]) -> Survey:
    sizes = {
        "examples": len(examples),
        "feminine": sum(example.gender == "feminine" for example in examples),
        "a_true": sum(example.a_coref is True for example in examples),
        "b_true": sum(example.b_coref is True for example in examples),
        "unlabelled": sum(None in (example.a_coref, example.b_coref) for example in examples),
    }
    return sizes, {example.id: {example.text} for example in examples}


def _note_oddities(documents: Sequence[Document], faults: Faults) -> None:
    """Note what is valid, but that a model cannot learn from or predict."""
    for document in documents:
        if not document.clusters:
            lack = "chains" if document.words else "words"
            faults.notice(f"a document has no {lack}:", detail=f"{document.doc_key}.")
        sentence_of = [number for number, sentence in enumerate(document.sentences) for _ in sentence]
        mentions = [span for span in document.mentions if 0 <= span.start <= span.end < len(sentence_of)]
        for span in mentions:
            if sentence_of[span.start] != sentence_of[span.end]:
                faults.notice("a mention runs across a sentence's end:", detail=describe(document, span))
        for span in crossing(mentions):
            faults.notice("a mention crosses another:", detail=describe(document, span))


def _passages(document: Document) -> set[str]:
    long = {
        " ".join(sentence).lower() for sentence in document.sentences if len(sentence) >= SHORTEST_PASSAGE
    }
    return long or ({" ".join(document.words).lower()} if document.words else set())


def _note_overlap(splits: Mapping[str, Mapping[str, set[str]]], faults: Faults) -> None:
    """A document overlaps an earlier split if half of its passages are there."""
    first_seen: dict[str, tuple[str, str]] = {}
    for name, documents in splits.items():
        faults.path = name
        for key, passages in documents.items():
            shared = Counter(first_seen[passage] for passage in sorted(passages) if passage in first_seen)
            if passages and 2 * shared.total() >= len(passages):
                split, twin = shared.most_common(1)[0][0]
                detail = f"{key} repeats the text of {twin} in {split}."
                faults.notice("overlaps another split:", detail=detail)
        for key, passages in documents.items():
            for passage in passages:
                first_seen.setdefault(passage, (name, key))
