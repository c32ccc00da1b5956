"""A document's own lines of CoNLL-U: sorted into their parts, or stripped of their labels."""

import re
from dataclasses import dataclass, field, replace

from ...core.document import ConlluSource, Document, Node
from ...core.edits import unlabelled
from ..faults import Faults
from .conllu import ENTITY, ROW_ID, node_of
from .conllu_details import SPACING
from .corefud import FIELDS, NodeBrackets, ReadMention, read_mentions

Row = list[str]  # ten cells
ID, FORM, LEMMA, UPOS, HEAD, DEPREL, DEPS, MISC = 0, 1, 2, 3, 6, 7, 8, 9
# Other comments may give the chains away, as GUM's list of salient entities does.
UNLABELLED_COMMENT = re.compile(r"#\s*(newdoc|newpar\b|meta::genre|speaker\s*=|sent_id|text\s*=)")


@dataclass
class Lines:
    comments: list[list[str]] = field(
        default_factory=lambda: [[]]
    )  # before each sentence, and after the last
    nodes: dict[Node, Row] = field(default_factory=dict)  # words and empty nodes, in order
    sentence_of: dict[Node, int] = field(default_factory=dict)
    tokens: dict[int, Row] = field(default_factory=dict)  # the multiword ones, by their first word

    def mentions(self, fields: str | None) -> list[ReadMention]:
        entities = ((node, ENTITY.search(row[MISC])) for node, row in self.nodes.items())
        values = ((node, entity[1].strip() if entity else "") for node, entity in entities)
        rows = [NodeBrackets(node, 0, "" if value in ("-", "_") else value) for node, value in values]
        return read_mentions(rows, fields, Faults())


def read_lines(source: ConlluSource) -> Lines:
    lines, words = Lines(), 0
    for line in source.text.split("\n"):
        if not line:
            lines.comments.append([])
        elif row_id := ROW_ID.fullmatch(line.partition("\t")[0]):
            if node := node_of(row_id, words):
                lines.nodes[node], lines.sentence_of[node] = line.split("\t"), len(lines.comments) - 1
            else:
                lines.tokens[words] = line.split("\t")
            words += not row_id[2]
        else:
            lines.comments[-1].append(line)
    return lines


def misc_items(row: Row) -> list[str]:
    return [item for item in row[MISC].split("|") if item != "_"]


def without_labels(document: Document) -> Document:
    """What a shared task gives a system: words, tags, trees, empty nodes and spacing, and no coreference."""
    bare = replace(unlabelled(document), syntax=document.syntax)
    if not (source := document.conllu):
        return bare
    kept = []
    for line in source.text.split("\n"):
        if line and not line.startswith("#"):
            row = line.split("\t")
            spacing = "|".join(item for item in misc_items(row) if item.partition("=")[0] in SPACING)
            kept.append("\t".join([*row[:MISC], spacing or "_"]))
        elif not line or UNLABELLED_COMMENT.match(line):
            kept.append(line)
    return replace(bare, conllu_source=ConlluSource("\n".join(kept), FIELDS, source.empty_nodes, (), bare))
