"""Names what documents lose by being written in a format."""

from collections.abc import Iterator, Sequence

from ...core.document import Document, RawText
from ..faults import Faults, quoted
from ..validation import genre_of
from .conllu_details import meta_comments


def note_losses(documents: Sequence[Document], format_name: str, faults: Faults) -> None:
    # From CoNLL-U to CoNLL-U a document's lines are copied.
    rewritten = [document for document in documents if not (format_name == "conllu" and document.conllu)]
    if lost := dict.fromkeys(name for document in rewritten for name in _lost(document, format_name)):
        faults.notice(f"this format has no place for {', '.join(lost)}. JSON Lines would keep them.")
    if unread := dict.fromkeys(name for document in rewritten for name in document.unread):
        faults.notice(f"keep the original, since these are not read and so not written: {'; '.join(unread)}.")


def _lost(document: Document, format_name: str) -> Iterator[str]:
    if format_name == "jsonl":
        return
    has_columns, syntax = format_name in ("conll", "conllu"), set(document.syntax or ())
    source = document.raw_text
    lost = {
        "the raw text and its offsets": format_name == "conll" and source,
        "the spacing between sentences": format_name == "webanno"
        and source
        and _has_spacing(document, source),
        "the bounds of words and sentences": format_name in ("brat", "label-studio")
        and (not source or document.conllu_source),
        "genres": format_name != "conllu" and document.genre not in (None, genre_of(document.doc_key)),
        "CoNLL headers": not has_columns and document.conll_header,
        "lemmas and tags": not has_columns and any(word.lemma or word.xpos for word in syntax),
        "universal tags and morphology": format_name != "conllu"
        and any(word.upos or word.morphology for word in syntax),
        "dependency trees": format_name != "conllu" and any(word.head is not None for word in syntax),
        "names": format_name != "conll" and document.entities,
        "speakers": not has_columns and document.speakers,
        "turns": document.turns,
        "mention labels": document.mention_labels,
        "typed links": document.links,
    }
    yield from (name for name, present in lost.items() if present)
    fields = document.other_fields or {}
    held = {"label-studio": fields, "conllu": meta_comments(fields)}.get(format_name, {})
    yield from (f"the field {quoted(name)}" for name in fields if name not in held)


def _has_spacing(document: Document, source: RawText) -> bool:
    """Whether anything but new lines stands before its sentences. WebAnno keeps only that gap's length."""
    starts = (span.start for span in document.sentence_spans if span.start <= span.end)
    gaps = (
        source.text[source.offsets[word - 1][1] if word else 0 : source.offsets[word][0]] for word in starts
    )
    return any(gap.strip("\n") for gap in gaps)
