"""A document's own lines of CoNLL-U: sorted into their parts, or stripped of their labels."""

import re
from dataclasses import replace

from ...core.document import ConlluSource, Document, Node
from ...core.edits import unlabelled
from ..faults import Faults
from .conllu import ROW_ID, brackets_in, node_of
from .conllu_details import SPACING
from .corefud import FIELDS, NodeBrackets, read_mentions

Row = list[str]  # ten cells
ID, FORM, LEMMA, UPOS, HEAD, DEPREL, DEPS, MISC = 0, 1, 2, 3, 6, 7, 8, 9
# Other comments may give the chains away, as GUM's list of salient entities does.
UNLABELLED_COMMENT = re.compile(r"#\s*(newdoc|newpar\b|meta::genre|speaker\s*=|sent_id|text\s*=)")


class Lines:
    def __init__(self, source: ConlluSource):
        self.comments: list[list[str]] = [[]]  # before each sentence, and after the last
        self.nodes: dict[Node, Row] = {}  # words and empty nodes, in order
        self.sentence_of: dict[Node, int] = {}
        self.tokens: dict[int, Row] = {}  # the multiword ones, by their first word
        words = 0
        for line in source.text.split("\n"):
            if not line:
                self.comments.append([])
            elif row_id := ROW_ID.fullmatch(line.partition("\t")[0]):
                if node := node_of(row_id, words):
                    self.nodes[node], self.sentence_of[node] = line.split("\t"), len(self.comments) - 1
                else:
                    self.tokens[words] = line.split("\t")
                words += not row_id[2]
            else:
                self.comments[-1].append(line)
        brackets = [NodeBrackets(node, 0, brackets_in(row[MISC])) for node, row in self.nodes.items()]
        self.mentions = read_mentions(brackets, source.entity_fields, Faults())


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
