"""Writes CoNLL-U. A document that was read from it keeps its lines, and only their coreference changes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...core.document import Document, Node, Syntax
from ...text.tree_mentions import tree_mentions
from ..faults import Faults
from .brackets import without_crossing
from .conllu import COMMENT, ROW_ID, node_of
from .conllu_details import meta_comments, spacing_items
from .corefud import FIELDS, write_mentions

COREFERENCE = re.compile(r"(?:Entity|Bridge|SplitAnte|Split)=")  # in MISC


def render(documents: Iterable[Document], faults: Faults, *, named: bool = False) -> Iterator[str]:
    """With `named`, a single document gets a `newdoc` line too."""
    documents, declared, chains = list(documents), None, 0
    for document in documents:
        source = document.conllu
        lines = _source_lines(source.text, document.doc_key) if source else list(_new_lines(document, faults))
        if source and source.chains is not None:
            fields = source.entity_fields
        else:
            mentions = tree_mentions(document, without_crossing(document, faults))
            numbered = enumerate(mentions, chains + 1)
            labelled = (({"eid": f"e{number}"}, mention) for number, chain in numbered for mention in chain)
            nodes = [(word, 0) for word in range(len(document.words))]
            nodes += source.empty_nodes if source else ()
            lines, fields = list(_with_brackets(lines, write_mentions(labelled, nodes))), FIELDS
            chains += len(mentions)
        key = document.doc_key if named or len(documents) > 1 else None
        yield from _with_header(lines, key, fields, fields != declared)
        declared = fields


def sentence_prefix(doc_key: str) -> str:
    """How its `sent_id`s begin. To the CorefUD scorer a slash in one would begin the name of a zone."""
    return "_".join(doc_key.split()).replace("/", "~2F~")


def _source_lines(text: str, doc_key: str) -> list[str]:
    """Earlier releases wrote a key's slashes into its `sent_id`s, so those are mended."""
    old, new = (f"# sent_id = {prefix}-" for prefix in ("_".join(doc_key.split()), sentence_prefix(doc_key)))
    return text.replace(old, new).split("\n")


def _with_header(lines: Sequence[str], key: str | None, fields: str | None, is_new: bool) -> Iterator[str]:
    """Add `newdoc` with `key` if it is missing. Update `global.Entity`, or add it if `is_new`."""
    kinds = [comment[1] if line[:1] == "#" and (comment := COMMENT.fullmatch(line)) else "" for line in lines]
    declaration = [f"# global.Entity = {fields}"] * bool(fields)
    missing = declaration * (is_new and "global.Entity" not in kinds)
    if not any(kind.startswith("newdoc") for kind in kinds):
        yield from [*[f"# newdoc id = {key}"] * bool(key), *missing]
    for line, kind in zip(lines, kinds, strict=True):
        if kind.startswith("newdoc"):
            yield from [f"# newdoc id = {key}" if key and "=" not in line else line, *missing]
        else:
            yield from declaration if kind == "global.Entity" else [line]


def _with_brackets(lines: Iterable[str], brackets: Mapping[Node, str]) -> Iterator[str]:
    words = 0
    for line in lines:
        rest, _, misc = line.rpartition("\t")
        if not (row_id := ROW_ID.fullmatch(line.partition("\t")[0])):
            yield line
            continue
        items = [item for item in misc.split("|") if item != "_" and not COREFERENCE.match(item)]
        if (node := node_of(row_id, words)) and node in brackets:
            position = sum(item.lower() < "entity=" for item in items)  # CorefUD has them in order
            items.insert(position, f"Entity={brackets[node]}")
        words += not row_id[2]
        yield f"{rest}\t{'|'.join(items) or '_'}"


def _new_lines(document: Document, faults: Faults) -> Iterator[str]:
    yield f"# newdoc id = {document.doc_key}"
    yield f"# global.Entity = {FIELDS}"
    if document.genre:
        yield f"# meta::genre = {document.genre}"
    if document.conll_header and document.conll_header.isprintable():
        yield f"# meta::conll_header = {document.conll_header}"
    yield from meta_comments(document.other_fields or {}).values()
    source = document.raw_text
    for number, (start, end) in enumerate(document.sentence_spans, 1):
        yield f"# sent_id = {sentence_prefix(document.doc_key)}-{number}"
        speakers = document.speakers[start : end + 1] if document.speakers else ()
        if len(set(speakers)) > 1:
            faults.notice("a sentence with several speakers was given its first, as CoNLL-U has one.")
        if speakers and speakers[0]:
            yield f"# speaker = {speakers[0]}"
        yield f"# text = {_sentence_text(document, start, end)}"
        for word in range(start, end + 1):
            spacing = spacing_items(source, word, word == end) if source else ()
            yield "\t".join(word_row(document, word, start, spacing))
        yield ""


def _sentence_text(document: Document, start: int, end: int) -> str:
    if not (source := document.raw_text) or start > end:
        return document.text((start, end))
    return " ".join(source.text[source.offsets[start][0] : source.offsets[end][1]].split())


def word_row(document: Document, word: int, start: int, misc: Sequence[str] = ()) -> list[str]:
    """The ten cells of a word whose sentence begins at `start`."""
    lemma, upos, xpos, morphology, head, relation = document.syntax[word] if document.syntax else Syntax()
    parent = None if head is None else str(0 if head < 0 else head - start + 1)
    row = (str(word - start + 1), document.words[word], lemma, upos, xpos, morphology, parent, relation)
    return [cell or "_" for cell in (*row, None, "|".join(misc))]
